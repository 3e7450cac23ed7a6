; InstCombine, fabs(fpext(x)) can give -NaN instead of NaN for x = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define double @src(float %x) {
  %v1 = fpext float %x to double
  %v2 = call double @llvm.fabs.f64(double %v1)
  ret double %v2
}

define double @tgt(float %x) {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v2 = fpext float %v1 to double
  ret double %v2
}

declare double @llvm.fabs.f64(double)
declare float @llvm.fabs.f32(float)
