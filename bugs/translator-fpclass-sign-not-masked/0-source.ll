target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(i32 addrspace(1)* %out, float %x) {
  %v1 = call i1 @llvm.is.fpclass.f32(float %x, i32 1)
  %v2 = zext i1 %v1 to i32
  store i32 %v2, i32 addrspace(1)* %out
  ret void
}

declare i1 @llvm.is.fpclass.f32(float, i32)

!spirv.ExecutionMode = !{!0}
!0 = !{void (i32 addrspace(1)*, float)* @f0, i32 4459, i32 32}
