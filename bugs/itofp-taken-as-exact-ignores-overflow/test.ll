; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, fpext(uitofp(shl(x, 63))) gives 9.223372036854776e18 instead of +inf for i64 x = 1.
; shl shifts left and fills with zeros.
; uitofp reads its operand as unsigned, and gives that value, rounded to nearest even.
; fpext gives exactly the same value, and a NaN for a NaN.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: uitofp{{.*}}double

define double @f0(i64 %x) {
  %v2 = shl i64 %x, 63
  %v3 = uitofp i64 %v2 to half
  %v4 = fpext half %v3 to double
  ret double %v4
}
