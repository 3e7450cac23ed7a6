define float @f0(float %x) {
  %v1 = fsub float %x, %x
  %v3 = fsub ninf float 0.0, %v1
  ret float %v3
}
