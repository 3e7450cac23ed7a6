; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, new error on minnum(maxnum(insertelement(0.0, x, 0), 0.0), 1.0) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x float> @f0(float %x) {
  %v2 = insertelement <2 x float> <float 0.0, float 0.0>, float %x, i32 0
  %v3 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %v2, <2 x float> <float 0.0, float 0.0>)
  %v5 = call <2 x float> @llvm.minnum.v2f32(<2 x float> %v3, <2 x float> <float 1.0, float 1.0>)
  ret <2 x float> %v5
}

declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>)
declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)
