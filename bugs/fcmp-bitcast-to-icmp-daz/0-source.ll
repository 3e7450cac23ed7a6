define i1 @f0(i32 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = bitcast i32 %x to float
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 240)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f32(float, i32)
