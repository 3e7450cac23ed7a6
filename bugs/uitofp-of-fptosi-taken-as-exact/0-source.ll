define i32 @f0(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptoui float %v2 to i32
  ret i32 %v3
}
