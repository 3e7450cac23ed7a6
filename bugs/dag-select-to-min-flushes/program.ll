define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp olt float %x, 1.0
  %v3 = select i1 %v2, float %x, float 1.0
  ret float %v3
}
