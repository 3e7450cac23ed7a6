; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fptrunc(fadd ninf(fpext(x), fpext(x)))` into `fadd ninf(x, x)`, which makes a defined result poison or undefined.
; For x = 0x7f7fffff, the result must be 0x7f800000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fadd ninf float [[_X]], [[_X]]
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x) {
  %v1 = fpext float %x to double
  %v2 = fadd ninf double %v1, %v1
  %v3 = fptrunc double %v2 to float
  ret float %v3
}
