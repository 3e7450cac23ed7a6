target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, float %y) {
  %v2 = call i1 @llvm.is.fpclass.f32(float %x, i32 128)
  %v3 = select i1 %v2, float %y, float %x
  store float %v3, float addrspace(1)* %out
  ret void
}

declare i1 @llvm.is.fpclass.f32(float, i32)

!spirv.ExecutionMode = !{!0}
!0 = !{void (float addrspace(1)*, float, float)* @f0, i32 4459, i32 32}
