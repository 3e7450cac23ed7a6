; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, uitofp rp constrained(x) gives 1.8446746e19 instead of 1.8446744e19 in lane 1 for i64 x = <1, -1> (with strictfp).
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: scvtf

define <2 x float> @f0(<2 x i64> %x) strictfp {
  %v1 = call <2 x float> @llvm.experimental.constrained.uitofp.v2f32.v2i64(<2 x i64> %x, metadata !"round.upward", metadata !"fpexcept.ignore") strictfp
  ret <2 x float> %v1
}

declare <2 x float> @llvm.experimental.constrained.uitofp.v2f32.v2i64(<2 x i64>, metadata, metadata)
