define float @f0(float %x, i1 %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fadd float %x, %x
  %v3 = select nnan i1 %y, float %x, float %v2
  ret float %v3
}
