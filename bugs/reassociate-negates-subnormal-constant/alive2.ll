; reassociate, (x / -1e-45) + -1e-45 gives -inf instead of +inf for x = 1.1754944e-38 (with flushing, positive-zero).
; fdiv gives the quotient, rounded to nearest even.
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="positive-zero,positive-zero".

define float @src(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = fadd float %v2, 0xB6A0000000000000
  ret float %v3
}

define float @tgt(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = fdiv float %x, 0x36A0000000000000
  %v4 = fsub float 0xB6A0000000000000, %v2
  ret float %v4
}
