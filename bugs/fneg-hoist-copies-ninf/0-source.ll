define float @f0(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fneg ninf float %v2
  ret float %v3
}
