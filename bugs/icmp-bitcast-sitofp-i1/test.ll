; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `icmp slt(bitcast(sitofp(x)), 1)` into `false`, which changes the result.
; For x = 0x0, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(i1 [[_X:%[^ ,)]+]]
; WRONG-NEXT: ret i1 false
; WRONG-NEXT: }

define i1 @f0(i1 %x) {
  %v1 = sitofp i1 %x to float
  %v2 = bitcast float %v1 to i32
  %v4 = icmp slt i32 %v2, 1
  ret i1 %v4
}
