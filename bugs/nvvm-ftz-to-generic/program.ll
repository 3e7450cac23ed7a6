define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call float @llvm.nvvm.fmin.ftz.f(float %x, float %x)
  ret float %v1
}

declare float @llvm.nvvm.fmin.ftz.f(float, float)
