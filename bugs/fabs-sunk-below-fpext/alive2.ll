; instcombine turns `fabs(fpext(x))` into `fpext(fabs(x))`, which changes the bits of a NaN.
; For x = 0x7fc00000, the result must be 0x7ff8000000000000, and is 0xfff8000000000000.
; A bitwise operation changes at most the sign of a NaN, and a computed NaN is one of those that the contract lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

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
