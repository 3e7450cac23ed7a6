; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, fabs(fpext(x)) can give -NaN instead of NaN for x = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.fabs.f32

define double @f0(float %x) {
  %v1 = fpext float %x to double
  %v2 = call double @llvm.fabs.f64(double %v1)
  ret double %v2
}

declare double @llvm.fabs.f64(double)
