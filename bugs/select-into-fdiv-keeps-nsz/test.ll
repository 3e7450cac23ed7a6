; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, select(y, z, z / x) can give -inf instead of +inf for x = +0, y = false, z = 1.1754944e-38 (with nsz).
; fdiv gives the quotient, rounded to nearest even.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: select{{.*}}nsz{{.*}} 1.000000e+00

define float @f0(float %x, i1 %y, float nofpclass(nan) %z) {
  %v3 = fdiv float %z, %x
  %v4 = select nsz i1 %y, float %z, float %v3
  ret float %v4
}
