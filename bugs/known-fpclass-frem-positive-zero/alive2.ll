; InstCombine, is.fpclass(frem(-1.0, x), 0x50) gives false instead of true for x = 4.701977e-38 (with flushing, positive-zero).
; frem gives the exact remainder, with the dividend's sign even if it is zero.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="positive-zero,positive-zero".

define i1 @src(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = frem float -1.0, %x
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 80)
  ret i1 %v3
}

define i1 @tgt(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = frem float -1.0, %x
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 16)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
