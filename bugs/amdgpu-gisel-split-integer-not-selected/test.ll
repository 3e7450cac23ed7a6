; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, new error on or(lshr(x, 63), x) with i64.
; Found by Canonball, a fuzzer.

; CHECK: f0

define i64 @f0(i64 %x) {
  %v2 = lshr i64 %x, 63
  %v3 = or i64 %v2, %x
  ret i64 %v3
}
