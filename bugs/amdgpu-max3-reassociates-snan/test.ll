; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a < %s | FileCheck %s

; AMDGPU, maxnum(x, maxnum(y, z)) gives 1.0639366 instead of 3.4028235e38 for x = -sNaN, y = 3.4028235e38, z = 1.0639366.
; llvm.maxnum gives the greater operand, and ignores a quiet NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_max3_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float %x, float %y, float %z) {
  %v3 = call float @llvm.maxnum.f32(float %y, float %z)
  %v4 = call float @llvm.maxnum.f32(float %x, float %v3)
  ret float %v4
}

declare float @llvm.maxnum.f32(float, float)
