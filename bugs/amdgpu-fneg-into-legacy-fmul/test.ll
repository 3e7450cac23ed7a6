; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, -amdgcn.fmul.legacy(x, x) gives +0 instead of -0 for x = +0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_mul_dx9_zero_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}-v{{[0-9]+}}

define float @f0(float %x) {
  %v1 = call float @llvm.amdgcn.fmul.legacy(float %x, float %x)
  %v2 = fneg float %v1
  ret float %v2
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
