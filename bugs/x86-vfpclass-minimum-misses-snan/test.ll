; RUN: llc -mattr=+avx512dq -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, minimum(x, y) gives +0 instead of NaN for x = sNaN, y = +0.
; llvm.minimum gives the lesser operand, with -0 less than +0, or a NaN if either operand is one.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: vfpclassss

define float @f0(float %x, float nofpclass(nan) %y) {
  %v2 = call float @llvm.minimum.f32(float %x, float %y)
  ret float %v2
}

declare float @llvm.minimum.f32(float, float)
