define float @f0(float %x, float %y) {
  %v3 = call float @llvm.minnum.f32(float %x, float 0.0)
  %v4 = call float @llvm.minimumnum.f32(float %y, float %v3)
  ret float %v4
}

declare float @llvm.minimumnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
