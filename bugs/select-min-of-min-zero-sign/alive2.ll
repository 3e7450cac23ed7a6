; instcombine turns `select(fcmp olt(select(fcmp ogt(x, 0.0), 0.0, x), 0.0), select(fcmp ogt(x, 0.0), 0.0, x), 0.0)` into `select(fcmp ogt(x, 0.0), 0.0, x)`, which changes the sign of a zero.
; For x = 0x80000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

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
