; RUN: opt -passes=instsimplify -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instsimplify turns `ldexp(5e-324, 0x8000000000000000)` into `5e-324`, which changes the result.
; The result must be 0x0000000000000000, and is 0x0000000000000001.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instsimplify) | model.

; CHECK: f0
; WRONG: define double @f0(
; WRONG-NEXT: ret double 4.940660e-324
; WRONG-NEXT: }

define double @f0() {
  %v2 = call double @llvm.ldexp.f64.i64(double 0x0000000000000001, i64 -9223372036854775808)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
