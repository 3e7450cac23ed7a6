define float @f0(float %x) {
  %v1 = fcmp oeq float %x, %x
  %v2 = sitofp i1 %v1 to float
  ret float %v2
}
