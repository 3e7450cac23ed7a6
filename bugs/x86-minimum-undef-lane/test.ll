; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, minimum(x, <undef -9.223372e18>) gives +0 instead of NaN in lane 0 for x = -0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: minps{{.*}}%rip{{.*}}%xmm{{[0-9]+}}

define <2 x float> @f0(<2 x float> %x) {
  %v2 = call <2 x float> @llvm.minimum.v2f32(<2 x float> %x, <2 x float> <float undef, float 0xC3E0000000000000>)
  ret <2 x float> %v2
}

declare <2 x float> @llvm.minimum.v2f32(<2 x float>, <2 x float>)
