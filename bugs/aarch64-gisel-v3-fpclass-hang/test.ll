; RUN: llc -O0 -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, hang on is.fpclass(bitcast(0), 0x2) with <3 x i1>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <3 x i1> @f0() {
  %v1 = bitcast <3 x i32> <i32 0, i32 0, i32 0> to <3 x float>
  %v2 = call <3 x i1> @llvm.is.fpclass.v3f32(<3 x float> %v1, i32 2)
  ret <3 x i1> %v2
}

declare <3 x i1> @llvm.is.fpclass.v3f32(<3 x float>, i32)
