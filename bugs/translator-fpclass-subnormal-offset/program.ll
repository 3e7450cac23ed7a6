define float @f0(float %x, float %y) {
  %v2 = call i1 @llvm.is.fpclass.f32(float %x, i32 128)
  %v3 = select i1 %v2, float %y, float %x
  ret float %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
