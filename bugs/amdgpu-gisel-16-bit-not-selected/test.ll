; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, new error on frem(x, x) with half.
; Found by Canonball, a fuzzer.

; CHECK: f0

define half @f0(half %x) {
  %v1 = frem half %x, %x
  ret half %v1
}
