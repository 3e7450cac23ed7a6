; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s | FileCheck %s

; AMDGPU, select(fcmp one(x, 2515058.5), x, 2515058.5) gives NaN instead of 2515058.5 for x = NaN.
; fcmp one is true exactly when its operands compare as greater or less, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: v_cmp_lg_f32

define float @f0(float %x) {
  %v2 = fcmp one float %x, 0x4143303940000000
  %v3 = select i1 %v2, float %x, float 0x4143303940000000
  ret float %v3
}
