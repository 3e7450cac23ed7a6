define float @f0(float %x) {
  %v1 = fsub float %x, %x
  %v2 = fneg ninf nsz float %v1
  ret float %v2
}
