define i1 @f0() denormal_fpenv(preservesign|preservesign) {
  %v1 = call i1 @llvm.is.fpclass.f32(float 0x36A0000000000000, i32 780)
  ret i1 %v1
}

declare i1 @llvm.is.fpclass.f32(float, i32)
