; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; AMDGPU, maximumnum(maximumnum(y, z), x) gives -NaN instead of -0 for x = -sNaN, y = -0, z = -inf.
; llvm.maximumnum gives the greater operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_max3_f32

define float @f0(float %x, float %y, float %z) {
  %v3 = call float @llvm.maximumnum.f32(float %y, float %z)
  %v4 = call float @llvm.maximumnum.f32(float %v3, float %x)
  ret float %v4
}

declare float @llvm.maximumnum.f32(float, float)
