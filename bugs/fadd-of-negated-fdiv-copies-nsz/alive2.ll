; InstCombine, (-x / y) + x can give +inf instead of -inf for x = 1.0, y = +0 (with nsz).
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; fdiv gives the quotient, rounded to nearest even.
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x, float %y) {
  %v2 = fneg float %x
  %v3 = fdiv float %v2, %y
  %v4 = fadd nsz float %v3, %x
  ret float %v4
}

define float @tgt(float %x, float %y) {
  %v2 = fdiv nsz float %x, %y
  %v3 = fsub nsz float %x, %v2
  ret float %v3
}
