define float @f0(double %x, double %y) {
  %v2 = call double @llvm.copysign.f64(double %x, double %y)
  %v3 = fptrunc double %v2 to float
  ret float %v3
}

declare double @llvm.copysign.f64(double, double)
