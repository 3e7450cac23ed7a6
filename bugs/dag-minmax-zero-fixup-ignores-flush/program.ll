define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = call float @llvm.minimumnum.f32(float %y, float %x)
  ret float %v2
}

declare float @llvm.minimumnum.f32(float, float)
