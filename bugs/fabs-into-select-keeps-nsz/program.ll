define float @f0(i1 %x, float %y) {
  %v3 = select i1 %x, float 0.0, float %y
  %v4 = call nsz float @llvm.fabs.f32(float %v3)
  %v5 = call float @llvm.fabs.f32(float %v4)
  ret float %v5
}

declare float @llvm.fabs.f32(float)
