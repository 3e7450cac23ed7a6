define float @f0(half %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fpext half %x to float
  %v3 = call float @llvm.minimum.f32(float %v1, float 0x3E70000000000000)
  ret float %v3
}

declare float @llvm.minimum.f32(float, float)
