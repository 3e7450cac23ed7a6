define float @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = fadd float %v2, 0xB6A0000000000000
  ret float %v3
}
