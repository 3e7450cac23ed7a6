; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, -(x * y) gives poison instead of -NaN for x = +inf, y = NaN (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}ninf

define float @f0(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fneg ninf float %v2
  ret float %v3
}
