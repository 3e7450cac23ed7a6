; InstCombine, minimum(x + 0.0, y) gives -0 instead of +0 for x = -0, y = +0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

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
