; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, ldexp(x, -1) gives 5.78960446186581e76 instead of 0.5 for double x = 1.0.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}{{0x4FE0000000000000|f0x4FE0000000000000}}

define double @f0(double %x) {
  %v2 = call double @llvm.ldexp.f64.i8(double %x, i8 -1)
  ret double %v2
}

declare double @llvm.ldexp.f64.i8(double, i8)
