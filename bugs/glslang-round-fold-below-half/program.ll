define double @f0() "denormal-fp-math"="dynamic,dynamic" {
  %v1 = call double @llvm.round.f64(double 0x3FDFFFFFFFFFFFFF)
  ret double %v1
}

declare double @llvm.round.f64(double)
