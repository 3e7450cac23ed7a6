target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, float %y) {
  %v2 = call float @llvm.minimum.f32(float %y, float %x)
  store float %v2, float addrspace(1)* %out
  ret void
}

declare float @llvm.minimum.f32(float, float)

!spirv.ExecutionMode = !{!0}
!0 = !{void (float addrspace(1)*, float, float)* @f0, i32 4459, i32 32}
