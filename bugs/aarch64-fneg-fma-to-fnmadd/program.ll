define float @f0(float %x) {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = fneg float %v1
  ret float %v2
}

declare float @llvm.fma.f32(float, float, float)
