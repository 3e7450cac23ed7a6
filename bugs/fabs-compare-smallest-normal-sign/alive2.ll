; InstCombine, fcmp oge(fabs(x), -1.1754944e-38) gives false instead of true for x = +0 (with flushing).
; llvm.fabs clears the sign bit and no other, even of a NaN or a subnormal.
; fcmp oge is true exactly when its operands compare as equal or greater, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define i1 @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v3 = fcmp oge float %v1, 0xB810000000000000
  ret i1 %v3
}

define i1 @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp one float %x, 0.0
  ret i1 %v2
}

declare float @llvm.fabs.f32(float)
