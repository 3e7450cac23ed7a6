define float @f0(float %x) {
  %v1 = fpext float %x to double
  %v2 = fadd ninf double %v1, %v1
  %v3 = fptrunc double %v2 to float
  ret float %v3
}
