; InstCombine, fptrunc(fpext(x) + fpext(x)) gives poison instead of +inf for x = 3.4028235e38 (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v1 = fpext float %x to double
  %v2 = fadd ninf double %v1, %v1
  %v3 = fptrunc double %v2 to float
  ret float %v3
}

define float @tgt(float %x) {
  %v1 = fadd ninf float %x, %x
  ret float %v1
}
