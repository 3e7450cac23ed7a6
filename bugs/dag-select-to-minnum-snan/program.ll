define float @f0(float %x) {
  %v2 = fcmp ugt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  ret float %v3
}
