define double @f0(double %x, i64 %y) {
  %v2 = call double @llvm.ldexp.f64.i64(double %x, i64 %y)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
