define i1 @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = frem float -1.0, %x
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 80)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
