define double @f0() {
  %v2 = call double @llvm.ldexp.f64.i64(double 0x0000000000000001, i64 -9223372036854775808)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
