; InstCombine, -(x - x) gives poison instead of -NaN for x = +inf (with ninf, nsz).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v1 = fsub float %x, %x
  %v2 = fneg ninf nsz float %v1
  ret float %v2
}

define float @tgt(float %x) {
  %v1 = fsub ninf nsz float %x, %x
  ret float %v1
}
