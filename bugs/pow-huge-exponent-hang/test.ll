; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, hang on pow(cos(x), -2652966094987175.5) with double (with afn).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define

define double @f0(double %x) {
  %v1 = call double @llvm.cos.f64(double %x)
  %v3 = call afn double @llvm.pow.f64(double %v1, double 0xC322D9B79B62BF4F)
  ret double %v3
}

declare double @llvm.cos.f64(double)
declare double @llvm.pow.f64(double, double)
