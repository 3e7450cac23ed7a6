; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, crash on ldexp(x, y) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, i32 %y) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 %y)
  store float %v2, float addrspace(1)* %out
  ret void
}

declare float @llvm.ldexp.f32.i32(float, i32)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float, i32)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float, i32)* @f0, i32 4459, i32 32}
