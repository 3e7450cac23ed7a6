; InstCombine, -(x * y) gives poison instead of -NaN for x = +inf, y = NaN (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fneg ninf float %v2
  ret float %v3
}

define float @tgt(float %x, float %y) {
  %v2 = fneg ninf float %y
  %v3 = fmul ninf float %x, %v2
  ret float %v3
}
