; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, (-x / y) + x can give +inf instead of -inf for x = 1.0, y = +0 (with nsz).
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; fdiv gives the quotient, rounded to nearest even.
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fdiv{{.*}}nsz

define float @f0(float %x, float %y) {
  %v2 = fneg float %x
  %v3 = fdiv float %v2, %y
  %v4 = fadd nsz float %v3, %x
  ret float %v4
}
