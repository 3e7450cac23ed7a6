; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s | FileCheck %s

; AMDGPU, fptoui(x) gives 0 instead of 1 for x = 1.0000001.
; fptoui gives its operand, rounded toward zero, as an unsigned integer, whenever the rounded value fits.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_cmp_eq_f32{{.*}}vcc{{.*}}v{{[0-9]+}}

define i1 @f0(float %x) {
  %v1 = fptoui float %x to i1
  ret i1 %v1
}
