define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,ieee" {
  %v2 = fadd float %y, %x
  ret float %v2
}
