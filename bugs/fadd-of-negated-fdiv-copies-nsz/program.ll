define float @f0(float %x, float %y) {
  %v2 = fneg float %x
  %v3 = fdiv float %v2, %y
  %v4 = fadd nsz float %v3, %x
  ret float %v4
}
