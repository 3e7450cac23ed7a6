; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc turns `minimum(x, y)` into `minnum(x, y)`, which changes the result.
; For x = 0x7fc00000, y = 0x80000001, the result must be 0x7fc00000 or 0x7fc00000..=0x7fffffff or 0xffc00000..=0xffffffff, and is 0x80000001.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=spirv64-unknown-unknown) | model.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: %6 = OpFunctionParameter %3
; WRONG-NEXT{LITERAL}: %7 = OpFunctionParameter %2
; WRONG-NEXT{LITERAL}: %8 = OpFunctionParameter %2
; WRONG-NEXT{LITERAL}: %11 = OpLabel
; WRONG-NEXT{LITERAL}: %10 = OpExtInst %2 %1 fmin %7 %8
; WRONG-NEXT{LITERAL}: OpStore %6 %10 Aligned 4
; WRONG-NEXT{LITERAL}: OpReturn
; WRONG-NEXT{LITERAL}: OpFunctionEnd
; WRONG-NEXT{LITERAL}: ; -- End function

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
