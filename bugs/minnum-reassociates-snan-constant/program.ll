define float @f0(float %x) {
  %v2 = call float @llvm.minnum.f32(float %x, float 0xFFF0000020000000)
  %v4 = call float @llvm.minnum.f32(float %v2, float 0.0)
  ret float %v4
}

declare float @llvm.minnum.f32(float, float)
