; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_75 < %s | FileCheck %s

; NVPTX, fma(x, x, x) gives 8.913168e28 instead of 8.975065e28 for bfloat x = 299067162755072.0.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fma.rn.f32

define bfloat @f0(bfloat %x) {
  %v1 = call bfloat @llvm.fma.bf16(bfloat %x, bfloat %x, bfloat %x)
  ret bfloat %v1
}

declare bfloat @llvm.fma.bf16(bfloat, bfloat, bfloat)
