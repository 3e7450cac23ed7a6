; RUN: llc -mtriple=armv7a-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, crash on ldexp(x, y) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(float %x, i64 %y) {
  %v2 = call float @llvm.ldexp.f32.i64(float %x, i64 %y)
  ret float %v2
}

declare float @llvm.ldexp.f32.i64(float, i64)
