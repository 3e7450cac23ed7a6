; InstCombine, is.fpclass(select(fcmp oge(x, 1e-45), x, 1e-45), 0xc0) gives false instead of true for x = +0 (with flushing).
; fcmp oge is true exactly when its operands compare as equal or greater, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define i1 @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 192)
  ret i1 %v4
}

define i1 @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 128)
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
