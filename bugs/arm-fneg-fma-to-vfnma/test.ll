; RUN: llc -mattr=+vfp4 -mtriple=armv7-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, -fma(x, x, x) gives +0 instead of -0 for x = -0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: vfnma.f32{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}

define float @f0(float %x) {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = fneg float %v1
  ret float %v2
}

declare float @llvm.fma.f32(float, float, float)
