; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, -(x / y) + x can give +inf instead of NaN for x = +inf, y = +0 (with nsz).
; fdiv gives the quotient, rounded to nearest even.
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fdiv{{.*}}nsz

define float @f0(float %x, float %y) {
  %v2 = fdiv float %x, %y
  %v3 = fneg float %v2
  %v4 = fadd nsz float %v3, %x
  ret float %v4
}
