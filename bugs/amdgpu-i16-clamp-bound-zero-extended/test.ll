; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, fptosi sat(x) gives 32767 instead of 0 for x = +0.
; llvm.fptosi.sat gives its operand, rounded toward zero, as a signed integer, clamped to its range, and 0 for a NaN.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_med3_i32

define i16 @f0(float %x) {
  %v1 = call i16 @llvm.fptosi.sat.i16.f32(float %x)
  ret i16 %v1
}

declare i16 @llvm.fptosi.sat.i16.f32(float)
