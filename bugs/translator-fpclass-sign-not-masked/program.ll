define i32 @f0(float %x) {
  %v1 = call i1 @llvm.is.fpclass.f32(float %x, i32 1)
  %v2 = zext i1 %v1 to i32
  ret i32 %v2
}

declare i1 @llvm.is.fpclass.f32(float, i32)
