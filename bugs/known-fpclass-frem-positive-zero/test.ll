; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(frem(-1.0, x), 0x50)` into `is.fpclass(frem(-1.0, x), 0x10)`, which changes the result.
; For x = 0x017fffff, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = frem float -1.000000e+00, [[_X]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f32(float [[_V2]], i32 16)
; WRONG-NEXT: ret i1 [[_V3]]
; WRONG-NEXT: }

define i1 @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = frem float -1.0, %x
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 80)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
