; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fneg ninf nsz(fsub(x, x))` into `fsub ninf nsz(x, x)`, which makes a defined result poison or undefined.
; For x = 0x7f800000, the result must be 0xffc00000 or 0x7fc00000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fsub ninf nsz float [[_X]], [[_X]]
; WRONG-NEXT: ret float [[_V2]]
; WRONG-NEXT: }

define float @f0(float %x) {
  %v1 = fsub float %x, %x
  %v2 = fneg ninf nsz float %v1
  ret float %v2
}
