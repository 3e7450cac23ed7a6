; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, ldexp(1.0, 0x7fffffffffffffff) gives 0.5 instead of +inf.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}} 5.000000e-01

define double @f0() {
  %v2 = call double @llvm.ldexp.f64.i64(double 1.0, i64 9223372036854775807)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
