; instcombine turns `fabs(fabs nsz(select(x, 0.0, y)))` into `select nsz(x, 0.0, fabs(y))`, which changes the sign of a zero.
; For x = 0x0, y = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(i1 %x, float %y) {
  %v3 = select i1 %x, float 0.0, float %y
  %v4 = call nsz float @llvm.fabs.f32(float %v3)
  %v5 = call float @llvm.fabs.f32(float %v4)
  ret float %v5
}

define float @tgt(i1 %x, float %y) {
  %v2 = call float @llvm.fabs.f32(float %y)
  %v4 = select nsz i1 %x, float 0.0, float %v2
  ret float %v4
}

declare float @llvm.fabs.f32(float)
