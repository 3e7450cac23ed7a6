; InstSimplify, copysign(x, -0.0 - x) can give -NaN instead of NaN for x = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v2 = fsub float -0.0, %x
  %v3 = call float @llvm.copysign.f32(float %x, float %v2)
  ret float %v3
}

define float @tgt(float %x) {
  %v2 = fsub float -0.0, %x
  ret float %v2
}

declare float @llvm.copysign.f32(float, float)
