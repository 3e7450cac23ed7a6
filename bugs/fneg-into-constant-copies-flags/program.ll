define float @f0(float %x) {
  %v2 = fdiv float %x, 0x3F0FFC0000000000
  %v3 = fneg arcp float %v2
  ret float %v3
}
