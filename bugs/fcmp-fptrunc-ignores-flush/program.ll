define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fptrunc float %x to half
  %v2 = call i1 @llvm.is.fpclass.f16(half %v1, i32 252)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f16(half, i32)
