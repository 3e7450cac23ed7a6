define i16 @f0(float %x) {
  %v1 = call i16 @llvm.fptoui.sat.i16.f32(float %x)
  ret i16 %v1
}

declare i16 @llvm.fptoui.sat.i16.f32(float)
