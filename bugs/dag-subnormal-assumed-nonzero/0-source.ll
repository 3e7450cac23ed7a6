define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = call float @llvm.maximum.f32(float %x, float 0x36A0000000000000)
  ret float %v2
}

declare float @llvm.maximum.f32(float, float)
