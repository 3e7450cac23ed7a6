define i1 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minimumnum.f32(float %x, float 0xB6A0000000000000)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 48)
  ret i1 %v3
}

declare float @llvm.minimumnum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
