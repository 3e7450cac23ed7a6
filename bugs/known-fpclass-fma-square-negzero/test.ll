; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(fma(x, x, x), 0x70)` into `is.fpclass(fma(x, x, x), 0x50)`, which changes the result.
; For x = 0x80000001, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V1:%[^ ,)]+]] = call float @llvm.fma.f32(float [[_X]], float [[_X]], float [[_X]])
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f32(float [[_V1]], i32 80)
; WRONG-NEXT: ret i1 [[_V2]]
; WRONG-NEXT: }

define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,dynamic" {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 112)
  ret i1 %v2
}

declare float @llvm.fma.f32(float, float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
