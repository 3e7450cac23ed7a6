; RUN: opt -passes=reassociate -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; reassociate turns `fadd(fdiv(x, -1e-45), -1e-45)` into `fsub(-1e-45, fdiv(x, 1e-45))`, which changes the result.
; For x = 0x00800000, the result must be 0x7f800000 or 0xcb000000, and is 0xff800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=reassociate) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fdiv float [[_X]], 0x36A0000000000000
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fsub float 0xB6A0000000000000, [[_V2]]
; WRONG-NEXT: ret float [[_1]]
; WRONG-NEXT: }

define float @f0(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = fadd float %v2, 0xB6A0000000000000
  ret float %v3
}
