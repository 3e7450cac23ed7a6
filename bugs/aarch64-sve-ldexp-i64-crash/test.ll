; RUN: llc -mattr=+sve -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, crash on ldexp(y, x) with i64.
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(i64 %x, float %y) {
  %v2 = call float @llvm.ldexp.f32.i64(float %y, i64 %x)
  ret float %v2
}

declare float @llvm.ldexp.f32.i64(float, i64)
