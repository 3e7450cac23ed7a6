; InstCombine, select(y, x, x / z) can give -inf instead of +inf for x = 1.0, y = false, z = +0 (with nnan, nsz).
; fdiv gives the quotient, rounded to nearest even.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x, i1 %y, float %z) {
  %v3 = fdiv float %x, %z
  %v4 = select nnan nsz i1 %y, float %x, float %v3
  ret float %v4
}

define float @tgt(float %x, i1 %y, float %z) {
  %v4 = select nnan nsz i1 %y, float 1.0, float %z
  %v5 = fdiv float %x, %v4
  ret float %v5
}
