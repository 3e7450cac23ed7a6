; InstSimplify, ldexp(1.0, 0x7fffffffffffffff) gives 0.5 instead of +inf.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define double @src() {
  %v2 = call double @llvm.ldexp.f64.i64(double 1.0, i64 9223372036854775807)
  ret double %v2
}

define double @tgt() {
  ret double 0.5
}

declare double @llvm.ldexp.f64.i64(double, i64)
