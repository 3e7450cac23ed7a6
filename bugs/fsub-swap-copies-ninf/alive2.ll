; InstCombine, 0.0 - (x - x) gives poison instead of NaN for x = +inf (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v1 = fsub float %x, %x
  %v3 = fsub ninf float 0.0, %v1
  ret float %v3
}

define float @tgt(float %x) {
  %v1 = fsub ninf float %x, %x
  %v3 = fadd ninf float %v1, 0.0
  ret float %v3
}
