target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x) {
  %v1 = fcmp oeq float %x, %x
  %v2 = sitofp i1 %v1 to float
  store float %v2, float addrspace(1)* %out
  ret void
}

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float)* @f0, i32 4459, i32 32}
