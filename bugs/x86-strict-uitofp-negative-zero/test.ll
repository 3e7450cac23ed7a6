; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, uitofp constrained(x) gives -0 instead of +0 in lane 0 for i32 x = 0 (with strictfp).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: xorpd{{.*}}%xmm{{[0-9]+}}{{.*}}%xmm{{[0-9]+}}

define <2 x float> @f0(<2 x i32> %x) strictfp {
  %v1 = call <2 x float> @llvm.experimental.constrained.uitofp.v2f32.v2i32(<2 x i32> %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret <2 x float> %v1
}

declare <2 x float> @llvm.experimental.constrained.uitofp.v2f32.v2i32(<2 x i32>, metadata, metadata)
