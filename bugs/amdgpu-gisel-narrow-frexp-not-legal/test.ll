; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %s | FileCheck %s

; AMDGPU, crash on frexp.exponent(x) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

define i1 @f0(float %x) {
  %v1.pair = call { float, i1 } @llvm.frexp.f32.i1(float %x)
  %v1 = extractvalue { float, i1 } %v1.pair, 1
  ret i1 %v1
}

declare { float, i1 } @llvm.frexp.f32.i1(float)
