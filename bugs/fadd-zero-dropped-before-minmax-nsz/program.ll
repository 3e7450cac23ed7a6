define float @f0(float %x, float %y) {
  %v3 = fadd float %x, 0.0
  %v4 = call nsz float @llvm.minimum.f32(float %v3, float %y)
  ret float %v4
}

declare float @llvm.minimum.f32(float, float)
