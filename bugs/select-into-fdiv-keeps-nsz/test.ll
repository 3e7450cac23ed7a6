; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `select nnan nsz(y, x, fdiv(x, z))` into `fdiv(x, select nnan nsz(y, 1.0, z))`, which changes the result.
; For x = 0x3f800000, y = 0x0, z = 0x00000000, the result must be 0x7f800000, and is 0xff800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], i1 [[_Y:%[^ ,)]+]], float [[_Z:%[^ ,)]+]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = select nnan nsz i1 [[_Y]], float 1.000000e+00, float [[_Z]]
; WRONG-NEXT: [[_V4:%[^ ,)]+]] = fdiv float [[_X]], [[_V3]]
; WRONG-NEXT: ret float [[_V4]]
; WRONG-NEXT: }

define float @f0(float %x, i1 %y, float %z) {
  %v3 = fdiv float %x, %z
  %v4 = select nnan nsz i1 %y, float %x, float %v3
  ret float %v4
}
