define float @f0(float %x, float nofpclass(nan) %y) {
  %v2 = call float @llvm.minimum.f32(float %x, float %y)
  ret float %v2
}

declare float @llvm.minimum.f32(float, float)
