; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fneg nnan nsz(fdiv(x, 0.0))` into `copysign nnan nsz(inf, x)`, which changes the result.
; For x = 0x3f800000, the result must be 0xff800000, and is 0x7f800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call nnan nsz float @llvm.copysign.f32(float 0x7FF0000000000000, float [[_X]])
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x) {
  %v2 = fdiv float %x, 0.0
  %v3 = fneg nnan nsz float %v2
  ret float %v3
}
