; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, (0.0 - x) + 0.0 gives -0 instead of +0 for x = +0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: neg.f32

define float @f0(float %x) {
  %v2 = fsub nsz float 0.0, %x
  %v3 = fadd float %v2, 0.0
  ret float %v3
}
