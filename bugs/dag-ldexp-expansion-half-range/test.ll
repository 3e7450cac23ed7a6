; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, ldexp(x, y) gives -9.536743e-7 instead of -0 for half x = -1.0, i32 y = -2147483648.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: mul.rn.f16{{.*}}%rs{{[0-9]+}}{{.*}}%rs{{[0-9]+}}{{.*}}%rs{{[0-9]+}}

define half @f0(half %x, i32 %y) {
  %v2 = call half @llvm.ldexp.f16.i32(half %x, i32 %y)
  ret half %v2
}

declare half @llvm.ldexp.f16.i32(half, i32)
