define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,dynamic" {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 112)
  ret i1 %v2
}

declare float @llvm.fma.f32(float, float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
