define double @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v2 = call double @llvm.minnum.f64(double 0.0, double 0x7FF4000000000000)
  ret double %v2
}

declare double @llvm.minnum.f64(double, double)
