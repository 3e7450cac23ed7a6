; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fsub(-1e-45, fsub(x, x))` into `fadd(fsub(x, x), -1e-45)`, which changes the sign of a zero.
; For x = 0x00000000, the result must be 0x80000000 or 0x80000001, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fsub float [[_X]], [[_X]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fadd float [[_1]], 0xB6A0000000000000
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fsub float %x, %x
  %v3 = fsub float 0xB6A0000000000000, %v1
  ret float %v3
}
