define float @f0() {
  %v1 = sitofp i1 true to float
  ret float %v1
}
