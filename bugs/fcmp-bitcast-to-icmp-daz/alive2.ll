; InstCombine, is.fpclass(bitcast(x), 0xf0) gives false instead of true for i32 x = 1 (with flushing).
; bitcast keeps every bit.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define i1 @src(i32 %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = bitcast i32 %x to float
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 240)
  ret i1 %v2
}

define i1 @tgt(i32 %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = and i32 %x, 2147483647
  %v4 = icmp eq i32 %v2, 0
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
