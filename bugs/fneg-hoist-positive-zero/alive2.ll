; instcombine turns `fneg(fmul(x, x))` into `fmul(x, fneg(x))`, which changes the sign of a zero.
; For x = 0x00000001, the result must be 0x80000000, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v1 = fmul float %x, %x
  %v2 = fneg float %v1
  ret float %v2
}

define float @tgt(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v1 = fneg float %x
  %v2 = fmul float %x, %v1
  ret float %v2
}
