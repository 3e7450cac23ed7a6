; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, -(x - x) gives +0 instead of -0 for x = 1.0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: sub.rn.f32

define float @f0(float %x) {
  %v1 = fsub nsz float %x, %x
  %v2 = fneg float %v1
  ret float %v2
}
