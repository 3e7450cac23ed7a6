; instcombine turns `minimum nsz(fadd(x, 0.0), y)` into `minimum nsz(x, y)`, which changes the sign of a zero.
; For x = 0x80000000, y = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

define float @src(float %x, float %y) {
  %v3 = fadd float %x, 0.0
  %v4 = call nsz float @llvm.minimum.f32(float %v3, float %y)
  ret float %v4
}

define float @tgt(float %x, float %y) {
  %v2 = call nsz float @llvm.minimum.f32(float %x, float %y)
  ret float %v2
}

declare float @llvm.minimum.f32(float, float)
