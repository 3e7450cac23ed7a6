; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fptoui(uitofp(fptosi(x)))` into `fptosi(x)`, which changes the result.
; For x = 0xfbff, the result must be 0xffff0000, and is 0xffff0020.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i32 @f0(half [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V1:%[^ ,)]+]] = fptosi half [[_X]] to i32
; WRONG-NEXT: ret i32 [[_V1]]
; WRONG-NEXT: }

define i32 @f0(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptoui float %v2 to i32
  ret i32 %v3
}
