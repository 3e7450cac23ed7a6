; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fneg(fmul(x, x))` into `fmul(x, fneg(x))`, which changes the sign of a zero.
; For x = 0x00000001, the result must be 0x80000000, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fneg float [[_X]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fmul float [[_X]], [[_1]]
; WRONG-NEXT: ret float [[_V2]]
; WRONG-NEXT: }

define float @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v1 = fmul float %x, %x
  %v2 = fneg float %v1
  ret float %v2
}
