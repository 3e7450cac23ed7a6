; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, x / x gives +0 instead of 1.0 for x = 3.4028235e38 (with arcp, ninf).
; fdiv gives the quotient, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_rcp_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float %x) {
  %v1 = fdiv ninf arcp float %x, %x
  ret float %v1
}
