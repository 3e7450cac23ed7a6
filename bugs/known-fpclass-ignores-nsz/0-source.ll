define i1 @f0(float nofpclass(nzero nsub nnorm) %x) {
  %v1 = call nsz float @llvm.floor.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 608)
  ret i1 %v2
}

declare float @llvm.floor.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
