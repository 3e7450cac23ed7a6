define float @f0(float %x, i1 %y, float %z) {
  %v3 = fdiv float %x, %z
  %v4 = select nnan nsz i1 %y, float %x, float %v3
  ret float %v4
}
