define i1 @f0(i1 %x) {
  %v1 = sitofp i1 %x to float
  %v2 = bitcast float %v1 to i32
  %v4 = icmp slt i32 %v2, 1
  ret i1 %v4
}
