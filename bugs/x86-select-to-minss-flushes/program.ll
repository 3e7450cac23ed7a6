define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp ogt float %x, %y
  %v3 = select i1 %v2, float %y, float %x
  ret float %v3
}
