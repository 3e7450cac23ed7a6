; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, (x * -0.5) * 2.0 gives -0.00012201071 instead of -0.00012207031 for half x = 0.00012201071 (with reassoc).
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; reassoc allows a rewrite only if it is an identity over the reals, and only of instructions that all carry the flag.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: neg.f16
; CHECK-NOT: xor.b16{{.*}}%rs{{[0-9]+}}{{.*}}%rs{{[0-9]+}}

define half @f0(half %x) {
  %v2 = fmul half %x, -0.5
  %v4 = fmul reassoc half %v2, 2.0
  ret half %v4
}
