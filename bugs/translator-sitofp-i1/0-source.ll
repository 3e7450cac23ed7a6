target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out) {
  %v1 = sitofp i1 true to float
  store float %v1, float addrspace(1)* %out
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{void (float addrspace(1)*)* @f0, i32 4459, i32 32}
