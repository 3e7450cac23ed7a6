; InstCombine, -(x / 0.0) gives +inf instead of -inf for x = 1.0 (with nnan, nsz).
; fdiv gives the quotient, rounded to nearest even.
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v2 = fdiv float %x, 0.0
  %v3 = fneg nnan nsz float %v2
  ret float %v3
}

define float @tgt(float %x) {
  %v2 = call nnan nsz float @llvm.copysign.f32(float 0x7FF0000000000000, float %x)
  ret float %v2
}

declare float @llvm.copysign.f32(float, float)
