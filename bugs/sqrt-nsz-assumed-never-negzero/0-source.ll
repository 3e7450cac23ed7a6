define float @f0(float %x) {
  %v1 = call nsz float @llvm.sqrt.f32(float %x)
  %v3 = fadd float %v1, 0.0
  ret float %v3
}

declare float @llvm.sqrt.f32(float)
