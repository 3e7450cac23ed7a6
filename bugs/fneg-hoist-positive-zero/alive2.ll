; InstCombine, -(x * x) gives +0 instead of -0 for x = -2.8603916e-21 (with flushing, positive-zero).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="positive-zero,positive-zero".

define float @src(float %x) denormal_fpenv(positivezero|positivezero) {
  %v1 = fmul float %x, %x
  %v2 = fneg float %v1
  ret float %v2
}

define float @tgt(float %x) denormal_fpenv(positivezero|positivezero) {
  %v1 = fneg float %x
  %v2 = fmul float %x, %v1
  ret float %v2
}
