; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, minimum(x, y) gives +inf instead of NaN for x = +inf, y = NaN.
; llvm.minimum gives the lesser operand, with -0 less than +0, or a NaN if either operand is one.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: OpExtInst{{.*}}fmin

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, float %y) {
  %v2 = call float @llvm.minimum.f32(float %x, float %y)
  store float %v2, float addrspace(1)* %out
  ret void
}

declare float @llvm.minimum.f32(float, float)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float, float)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float, float)* @f0, i32 4459, i32 32}
