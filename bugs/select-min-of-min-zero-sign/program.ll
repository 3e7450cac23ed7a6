define float @f0(float %x) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  %v4 = fcmp olt float %v3, 0.0
  %v5 = select i1 %v4, float %v3, float 0.0
  ret float %v5
}
