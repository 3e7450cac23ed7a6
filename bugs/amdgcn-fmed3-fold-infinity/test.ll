; RUN: opt -passes=instcombine -mtriple=amdgcn-amd-amdhsa -S < %s | FileCheck %s

; InstCombine for AMDGPU, amdgcn.fmed3(inf, x, x) gives NaN instead of +inf for x = NaN.
; llvm.amdgcn.fmed3 gives the middle operand, or the least number if an operand is a quiet NaN.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%x

define float @f0(float %x) {
  %v2 = call float @llvm.amdgcn.fmed3.f32(float 0x7FF0000000000000, float %x, float %x)
  ret float %v2
}

declare float @llvm.amdgcn.fmed3.f32(float, float, float)
