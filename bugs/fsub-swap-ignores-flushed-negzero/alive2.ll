; InstCombine, -1e-45 - (x - x) gives +0 instead of -0 for x = +0 (with flushing).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define float @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fsub float %x, %x
  %v3 = fsub float 0xB6A0000000000000, %v1
  ret float %v3
}

define float @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fsub float %x, %x
  %v3 = fadd float %v1, 0xB6A0000000000000
  ret float %v3
}
