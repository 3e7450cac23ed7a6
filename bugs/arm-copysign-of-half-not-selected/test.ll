; RUN: llc -mattr=+fullfp16 -mtriple=armv7a-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, crash on copysign(fpext(x), fpext(x)) with half.
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(half %x) {
  %v1 = fpext half %x to float
  %v2 = call float @llvm.copysign.f32(float %v1, float %v1)
  ret float %v2
}

declare float @llvm.copysign.f32(float, float)
