; InstCombine, -(x / 6.1005354e-5) gives -16392.002 instead of -16392.004 for x = 0.99999994 (with arcp).
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v2 = fdiv float %x, 0x3F0FFC0000000000
  %v3 = fneg arcp float %v2
  ret float %v3
}

define float @tgt(float %x) {
  %v2 = fmul arcp float %x, 0xC0D0020040000000
  ret float %v2
}
