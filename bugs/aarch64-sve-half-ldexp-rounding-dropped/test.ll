; RUN: llc -mattr=+sve -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, fpext(ldexp(x, y)) gives -131072.0 instead of -inf for half x = -6.1035156e-5, i32 y = 31.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; fpext gives exactly the same value, and a NaN for a NaN.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcvt{{.*}}s{{[0-9]+}}{{.*}}h{{[0-9]+}}

define float @f0(half %x, i32 %y) {
  %v2 = call half @llvm.ldexp.f16.i32(half %x, i32 %y)
  %v3 = fpext half %v2 to float
  ret float %v3
}

declare half @llvm.ldexp.f16.i32(half, i32)
