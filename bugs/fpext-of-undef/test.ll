; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, fpext(undef) can give 5e-324 instead of +0.
; fpext gives exactly the same value, and a NaN for a NaN.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}undef

define double @f0() {
  %v1 = fpext float undef to double
  ret double %v1
}
