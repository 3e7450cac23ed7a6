; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, ldexp(x, y) gives -0.5 instead of -inf for double x = -1.0, i64 y = 9223372036854775807.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: jmp{{.*}}ldexp

define double @f0(double %x, i64 %y) {
  %v2 = call double @llvm.ldexp.f64.i64(double %x, i64 %y)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
