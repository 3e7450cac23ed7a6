; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(bitcast(x), 0xf0)` into `icmp eq(and(x, 0x7fffffff), 0)`, which changes the result.
; For x = 0x00000001, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(i32 [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = and i32 [[_X]], 2147483647
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = icmp eq i32 [[_1]], 0
; WRONG-NEXT: ret i1 [[_V2]]
; WRONG-NEXT: }

define i1 @f0(i32 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = bitcast i32 %x to float
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 240)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f32(float, i32)
