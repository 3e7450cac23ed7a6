define float @f0(float %x) {
  %v2 = fdiv float %x, 0.0
  %v3 = fneg nnan nsz float %v2
  ret float %v3
}
