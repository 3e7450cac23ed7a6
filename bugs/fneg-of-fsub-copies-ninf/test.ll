; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, -(x - x) gives poison instead of -NaN for x = +inf (with ninf, nsz).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fsub{{.*}}ninf

define float @f0(float %x) {
  %v1 = fsub float %x, %x
  %v2 = fneg ninf nsz float %v1
  ret float %v2
}
