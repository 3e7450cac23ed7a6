; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, crash on sitofp(fptosi(x)) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x) {
  %v1 = fptosi float %x to i1
  %v2 = sitofp i1 %v1 to float
  store float %v2, float addrspace(1)* %out
  ret void
}

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float)* @f0, i32 4459, i32 32}
