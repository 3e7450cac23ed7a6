define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fsub float %x, %x
  %v3 = fsub float 0xB6A0000000000000, %v1
  ret float %v3
}
