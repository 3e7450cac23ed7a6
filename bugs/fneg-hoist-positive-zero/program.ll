define float @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v1 = fmul float %x, %x
  %v2 = fneg float %v1
  ret float %v2
}
