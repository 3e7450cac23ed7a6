define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call i1 @llvm.is.fpclass.f32(float %x, i32 783)
  %v3 = select nsz i1 %v1, float 0.0, float %x
  ret float %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
