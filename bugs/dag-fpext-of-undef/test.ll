; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, fpext(undef) gives 1.3740256047e-314 instead of +0.
; fpext gives exactly the same value, and a NaN for a NaN.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: s_wait_loadcnt_dscnt

define double @f0() {
  %v1 = fpext float undef to double
  ret double %v1
}
