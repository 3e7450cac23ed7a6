; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, sitofp(fcmp oeq(x, x)) gives 1.0 instead of -1.0 for x = +0.
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; sitofp reads its operand as signed, so that an i1 true is -1.0, and gives that value, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: OpFOrdEqual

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
