; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fsub ninf(0.0, fsub(x, x))` into `fadd ninf(fsub ninf(x, x), 0.0)`, which makes a defined result poison or undefined.
; For x = 0x7f800000, the result must be 0x7fc00000 or 0xffc00000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fsub ninf float [[_X]], [[_X]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fadd ninf float [[_1]], 0.000000e+00
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x) {
  %v1 = fsub float %x, %x
  %v3 = fsub ninf float 0.0, %v1
  ret float %v3
}
