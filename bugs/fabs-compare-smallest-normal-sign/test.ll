; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fcmp oge(fabs(x), -1.1754944e-38)` into `fcmp one(x, 0.0)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fcmp one float [[_X]], 0.000000e+00
; WRONG-NEXT: ret i1 [[_V3]]
; WRONG-NEXT: }

define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v3 = fcmp oge float %v1, 0xB810000000000000
  ret i1 %v3
}

declare float @llvm.fabs.f32(float)
