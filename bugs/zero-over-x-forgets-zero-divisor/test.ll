; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, (0.0 / x) * x gives +0 instead of NaN for x = +0.
; fdiv gives the quotient, rounded to nearest even.
; fmul gives the product, rounded to nearest even, and a NaN for zero times infinity.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.copysign.f32{{.*}} 0.000000e+00

define float @f0(float nofpclass(nan) %x) {
  %v2 = fdiv float 0.0, %x
  %v3 = fmul float %v2, %x
  ret float %v3
}
