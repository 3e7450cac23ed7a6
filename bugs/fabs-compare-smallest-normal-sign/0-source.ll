define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v3 = fcmp oge float %v1, 0xB810000000000000
  ret i1 %v3
}

declare float @llvm.fabs.f32(float)
