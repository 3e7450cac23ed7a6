define double @f0() {
  %v2 = call double @llvm.ldexp.f64.i64(double 1.0, i64 9223372036854775807)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
