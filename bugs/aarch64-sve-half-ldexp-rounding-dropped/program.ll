define float @f0(half %x, i32 %y) {
  %v2 = call half @llvm.ldexp.f16.i32(half %x, i32 %y)
  %v3 = fpext half %v2 to float
  ret float %v3
}

declare half @llvm.ldexp.f16.i32(half, i32)
