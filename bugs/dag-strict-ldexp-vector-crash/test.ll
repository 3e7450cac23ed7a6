; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on ldexp constrained(x, y) with <4 x float> (with strictfp).
; Found by Canonball, a fuzzer.

; CHECK: f0

define <4 x float> @f0(<4 x float> %x, <4 x i64> %y) strictfp {
  %v2 = call <4 x float> @llvm.experimental.constrained.ldexp.v4f32.v4i64(<4 x float> %x, <4 x i64> %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret <4 x float> %v2
}

declare <4 x float> @llvm.experimental.constrained.ldexp.v4f32.v4i64(<4 x float>, <4 x i64>, metadata, metadata)
