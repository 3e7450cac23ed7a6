; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, new error on x + x with bfloat.
; Found by Canonball, a fuzzer.

; CHECK: f0

define bfloat @f0(bfloat %x) {
  %v1 = fadd bfloat %x, %x
  ret bfloat %v1
}
