define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fneg float %x
  ret float %v1
}
