; InstCombine, fcmp ogt, select, fcmp olt gives -0 instead of +0 for x = -0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  %v4 = fcmp olt float %v3, 0.0
  %v5 = select i1 %v4, float %v3, float 0.0
  ret float %v5
}

define float @tgt(float %x) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  ret float %v3
}
