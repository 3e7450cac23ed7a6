; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fadd nsz(fdiv(fneg(x), y), x)` into `fsub nsz(x, fdiv nsz(x, y))`, which changes the result.
; For x = 0x3f800000, y = 0x00000000, the result must be 0xff800000, and is 0x7f800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fdiv nsz float [[_X]], [[_Y]]
; WRONG-NEXT: [[_V4:%[^ ,)]+]] = fsub nsz float [[_X]], [[_1]]
; WRONG-NEXT: ret float [[_V4]]
; WRONG-NEXT: }

define float @f0(float %x, float %y) {
  %v2 = fneg float %x
  %v3 = fdiv float %v2, %y
  %v4 = fadd nsz float %v3, %x
  ret float %v4
}
