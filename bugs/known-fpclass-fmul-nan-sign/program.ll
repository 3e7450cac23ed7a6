define float @f0(float nofpclass(nan ninf nzero nsub nnorm) %x) {
  %v2 = fmul float %x, 0.0
  %v3 = call float @llvm.copysign.f32(float 0.0, float %v2)
  %v4 = fadd float %v3, 0.0
  ret float %v4
}

declare float @llvm.copysign.f32(float, float)
