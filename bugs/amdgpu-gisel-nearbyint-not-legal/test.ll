; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, crash on nearbyint(x) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(float %x) {
  %v1 = call float @llvm.nearbyint.f32(float %x)
  ret float %v1
}

declare float @llvm.nearbyint.f32(float)
