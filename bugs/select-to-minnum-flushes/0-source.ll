define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp ogt float %y, %x
  %v3 = select nnan i1 %v2, float %x, float %y
  %v4 = fneg nsz float %v3
  ret float %v4
}
