; instsimplify turns `maximumnum(maximumnum nsz(y, x), y)` into `maximumnum nsz(y, x)`, which changes the sign of a zero.
; For x = 0x80000000, y = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instsimplify) | model.

define float @src(float %x, float %y) {
  %v2 = call nsz float @llvm.maximumnum.f32(float %y, float %x)
  %v3 = call float @llvm.maximumnum.f32(float %v2, float %y)
  ret float %v3
}

define float @tgt(float %x, float %y) {
  %v2 = call nsz float @llvm.maximumnum.f32(float %y, float %x)
  ret float %v2
}

declare float @llvm.maximumnum.f32(float, float)
