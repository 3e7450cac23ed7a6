define float @f0(float %x) {
  %v2 = fsub float -0.0, %x
  %v3 = call float @llvm.copysign.f32(float %x, float %v2)
  ret float %v3
}

declare float @llvm.copysign.f32(float, float)
