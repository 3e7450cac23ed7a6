; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc turns `sitofp(fcmp oeq(x, x))` into `sitofp(select(fcmp oeq(x, x), 1, 0))`, which changes the result.
; For x = 0x00000000, the result must be 0xbf800000, and is 0x3f800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=spirv64-unknown-unknown) | model.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: %10 = OpFunctionParameter %3
; WRONG-NEXT{LITERAL}: %11 = OpFunctionParameter %2
; WRONG-NEXT{LITERAL}: %16 = OpLabel
; WRONG-NEXT{LITERAL}: %13 = OpFOrdEqual %6 %11 %11
; WRONG-NEXT{LITERAL}: %14 = OpSelect %7 %13 %9 %8
; WRONG-NEXT{LITERAL}: %15 = OpConvertSToF %2 %14
; WRONG-NEXT{LITERAL}: OpStore %10 %15 Aligned 4
; WRONG-NEXT{LITERAL}: OpReturn
; WRONG-NEXT{LITERAL}: OpFunctionEnd
; WRONG-NEXT{LITERAL}: ; -- End function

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
