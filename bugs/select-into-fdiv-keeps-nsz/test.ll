; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, select(y, x, x / z) can give -inf instead of +inf for x = 1.0, y = false, z = +0 (with nnan, nsz).
; fdiv gives the quotient, rounded to nearest even.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: select{{.*}}nsz{{.*}} 1.000000e+00

define float @f0(float %x, i1 %y, float %z) {
  %v3 = fdiv float %x, %z
  %v4 = select nnan nsz i1 %y, float %x, float %v3
  ret float %v4
}
