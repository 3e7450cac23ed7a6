; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, ldexp(x, y) gives +0 instead of 1.0 for x = 1.0, y = false.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: mul.rn.f32

define float @f0(float %x, i1 %y) {
  %v2 = call float @llvm.ldexp.f32.i1(float %x, i1 %y)
  ret float %v2
}

declare float @llvm.ldexp.f32.i1(float, i1)
