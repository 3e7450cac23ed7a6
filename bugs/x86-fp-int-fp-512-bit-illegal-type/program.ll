define double @f0(float %x) {
  %v1 = fptoui float %x to i32
  %v2 = uitofp i32 %v1 to double
  ret double %v2
}
