; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, fabs(select(is.fpclass(x + x, 0x2), z, y)) gives 4.701977e-38 instead of +0 for x = -NaN, y = 4.701977e-38, z = -0 (with reassoc).
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; select gives the operand that its condition picks, unchanged.
; llvm.fabs clears the sign bit and no other, even of a NaN or a subnormal.
; reassoc allows a rewrite only if it is an identity over the reals, and only of instructions that all carry the flag.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: OpFAdd

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, float %y, float %z) {
  %v3 = fadd reassoc float %x, %x
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 2)
  %v5 = select i1 %v4, float %z, float %y
  %v6 = call reassoc float @llvm.fabs.f32(float %v5)
  store float %v6, float addrspace(1)* %out
  ret void
}

declare float @llvm.fabs.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float, float, float)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float, float, float)* @f0, i32 4459, i32 32}
