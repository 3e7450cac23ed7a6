define half @f0(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = sitofp i32 %v1 to half
  ret half %v2
}
