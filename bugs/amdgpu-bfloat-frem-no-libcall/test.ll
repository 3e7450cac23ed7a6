; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, new error on frem(x, x) with bfloat.
; Found by Canonball, a fuzzer.

; CHECK: f0

define bfloat @f0(bfloat %x) {
  %v1 = frem bfloat %x, %x
  ret bfloat %v1
}
