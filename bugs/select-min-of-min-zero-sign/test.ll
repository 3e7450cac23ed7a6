; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `select(fcmp olt(select(fcmp ogt(x, 0.0), 0.0, x), 0.0), select(fcmp ogt(x, 0.0), 0.0, x), 0.0)` into `select(fcmp ogt(x, 0.0), 0.0, x)`, which changes the sign of a zero.
; For x = 0x80000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fcmp ogt float [[_X]], 0.000000e+00
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = select i1 [[_V2]], float 0.000000e+00, float [[_X]]
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  %v4 = fcmp olt float %v3, 0.0
  %v5 = select i1 %v4, float %v3, float 0.0
  ret float %v5
}
