; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `minimum(fpext(x), 5.9604645e-8)` into `fpext(minimum(x, 5.9604645e-8))`, which changes the result.
; For x = 0x3c00, the result must be 0x33800000, and is 0x00000000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(half [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V31:%[^ ,)]+]] = call half @llvm.minimum.f16(half [[_X]], half 5.960460e-08)
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fpext half [[_V31]] to float
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(half %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fpext half %x to float
  %v3 = call float @llvm.minimum.f32(float %v1, float 0x3E70000000000000)
  ret float %v3
}

declare float @llvm.minimum.f32(float, float)
