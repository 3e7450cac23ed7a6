define float @f0(i32 %x) "denormal-fp-math"="dynamic,dynamic" {
  %v1 = sitofp i32 %x to float
  ret float %v1
}
