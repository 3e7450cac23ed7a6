define float @f0(float %x) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 2147483647)
  %v4 = call float @llvm.ldexp.f32.i32(float %v2, i32 2130706432)
  ret float %v4
}

declare float @llvm.ldexp.f32.i32(float, i32)
