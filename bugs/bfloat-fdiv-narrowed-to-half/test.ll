; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, fptrunc(fpext(x) / fpext(x)) gives NaN instead of 1.0 for bfloat x = 1.1754944e-38.
; fpext gives exactly the same value, and a NaN for a NaN.
; fdiv gives the quotient, rounded to nearest even.
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fdiv{{.*}}half

define half @f0(bfloat %x) {
  %v1 = fpext bfloat %x to double
  %v2 = fdiv double %v1, %v1
  %v3 = fptrunc double %v2 to half
  ret half %v3
}
