; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s | FileCheck %s

; AMDGPU, crash on x with half.
; Found by Canonball, a fuzzer.

; CHECK: f0

define half @f0(half %x) {
  ret half %x
}
