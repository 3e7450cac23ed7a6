; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, sqrt(x) + 0.0 gives -0 instead of +0 for x = -0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: add.rn.f32

define float @f0(float %x) {
  %v1 = call nsz float @llvm.sqrt.f32(float %x)
  %v3 = fadd float %v1, 0.0
  ret float %v3
}

declare float @llvm.sqrt.f32(float)
