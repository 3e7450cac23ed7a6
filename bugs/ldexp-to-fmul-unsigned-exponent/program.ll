define double @f0(double %x) {
  %v2 = call double @llvm.ldexp.f64.i8(double %x, i8 -1)
  ret double %v2
}

declare double @llvm.ldexp.f64.i8(double, i8)
