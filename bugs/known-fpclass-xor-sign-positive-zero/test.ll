; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(fdiv(x, -1e-45), 0x224)` into `is.fpclass(fdiv(x, -1e-45), 0x24)`, which changes the result.
; For x = 0x3f800000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float nofpclass(ninf nzero nsub nnorm) [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fdiv float [[_X]], 0xB6A0000000000000
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f32(float [[_V2]], i32 36)
; WRONG-NEXT: ret i1 [[_V3]]
; WRONG-NEXT: }

define i1 @f0(float nofpclass(ninf nzero nsub nnorm) %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 548)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
