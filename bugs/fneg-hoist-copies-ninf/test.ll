; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fneg ninf(fmul(x, y))` into `fmul ninf(x, fneg ninf(y))`, which makes a defined result poison or undefined.
; For x = 0x7f800000, y = 0x7fc00000, the result must be 0xffc00000 or 0x7fc00000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fneg ninf float [[_Y]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fmul ninf float [[_X]], [[_1]]
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fneg ninf float %v2
  ret float %v3
}
