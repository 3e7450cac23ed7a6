; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, crash on canonicalize(x) with bfloat.
; Found by Canonball, a fuzzer.

; CHECK: f0

define bfloat @f0(bfloat %x) {
  %v1 = call bfloat @llvm.canonicalize.bf16(bfloat %x)
  ret bfloat %v1
}

declare bfloat @llvm.canonicalize.bf16(bfloat)
