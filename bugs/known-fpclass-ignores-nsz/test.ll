; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(floor nsz(x), 0x260)` into `is.fpclass(floor nsz(x), 0x240)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float nofpclass(nzero nsub nnorm) [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V1:%[^ ,)]+]] = call nsz float @llvm.floor.f32(float [[_X]])
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f32(float [[_V1]], /* (pinf pzero) */ i32 576)
; WRONG-NEXT: ret i1 [[_V2]]
; WRONG-NEXT: }

define i1 @f0(float nofpclass(nzero nsub nnorm) %x) {
  %v1 = call nsz float @llvm.floor.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 608)
  ret i1 %v2
}

declare float @llvm.floor.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
