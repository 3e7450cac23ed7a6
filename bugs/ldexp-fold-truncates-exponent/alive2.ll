; instsimplify turns `ldexp(5e-324, 0x8000000000000000)` into `5e-324`, which changes the result.
; The result must be 0x0000000000000000, and is 0x0000000000000001.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instsimplify) | model.

define double @src() {
  %v2 = call double @llvm.ldexp.f64.i64(double 0x0000000000000001, i64 -9223372036854775808)
  ret double %v2
}

define double @tgt() {
  ret double 0x0000000000000001
}

declare double @llvm.ldexp.f64.i64(double, i64)
