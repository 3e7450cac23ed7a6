; RUN: llc -mattr=+avx512dq -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on ldexp(x, fptoui(y)) with double.
; Found by Canonball, a fuzzer.

; CHECK: f0

define double @f0(double %x, float %y) {
  %v2 = fptoui float %y to i32
  %v3 = call double @llvm.ldexp.f64.i32(double %x, i32 %v2)
  ret double %v3
}

declare double @llvm.ldexp.f64.i32(double, i32)
