; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(fpext(x), 0x103)` into `is.fpclass(fpext(x), 0x101)`, which changes the result.
; For x = 0x7fa00000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float nofpclass(qnan) [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V1:%[^ ,)]+]] = fpext float [[_X]] to double
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f64(double [[_V1]], i32 257)
; WRONG-NEXT: ret i1 [[_V2]]
; WRONG-NEXT: }

define i1 @f0(float nofpclass(qnan) %x) {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 259)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f64(double, i32)
