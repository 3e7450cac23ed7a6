define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 192)
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
