; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, crash on maximumnum(x, x) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x) {
  %v1 = call float @llvm.maximumnum.f32(float %x, float %x)
  store float %v1, float addrspace(1)* %out
  ret void
}

declare float @llvm.maximumnum.f32(float, float)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float)* @f0, i32 4459, i32 32}
