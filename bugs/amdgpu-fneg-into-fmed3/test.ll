; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, -amdgcn.fmed3(x, y, z) gives -1.0 instead of -0 for x = NaN, y = +0, z = 1.0.
; llvm.amdgcn.fmed3 gives the middle operand, or the least number if an operand is a quiet NaN.
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_med3_num_f32{{.*}}v{{[0-9]+}}{{.*}}-v{{[0-9]+}}{{.*}}-v{{[0-9]+}}{{.*}}-v{{[0-9]+}}

define float @f0(float %x, float %y, float %z) {
  %v3 = call float @llvm.amdgcn.fmed3.f32(float %x, float %y, float %z)
  %v4 = fneg float %v3
  ret float %v4
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
