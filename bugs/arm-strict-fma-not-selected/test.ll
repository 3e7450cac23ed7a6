; RUN: llc -mtriple=armv7a-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, crash on fma constrained(x, x, x) with float (with strictfp).
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(float %x) strictfp {
  %v1 = call float @llvm.experimental.constrained.fma.f32(float %x, float %x, float %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %v1
}

declare float @llvm.experimental.constrained.fma.f32(float, float, float, metadata, metadata)
