; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, crash on ldexp(x, y) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(float %x, i1 %y) {
  %v2 = call float @llvm.ldexp.f32.i1(float %x, i1 %y)
  ret float %v2
}

declare float @llvm.ldexp.f32.i1(float, i1)
