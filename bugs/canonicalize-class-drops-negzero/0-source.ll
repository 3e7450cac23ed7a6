define i1 @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v1 = call float @llvm.canonicalize.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 32)
  ret i1 %v2
}

declare float @llvm.canonicalize.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
