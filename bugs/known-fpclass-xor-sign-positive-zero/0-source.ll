define i1 @f0(float nofpclass(ninf nzero nsub nnorm) %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 548)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
