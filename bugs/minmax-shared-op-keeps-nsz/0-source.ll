define float @f0(float %x, float %y) {
  %v2 = call nsz float @llvm.maximumnum.f32(float %y, float %x)
  %v3 = call float @llvm.maximumnum.f32(float %v2, float %y)
  ret float %v3
}

declare float @llvm.maximumnum.f32(float, float)
