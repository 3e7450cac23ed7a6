; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, minnum(x + 0.0, x + 0.0) gives -0 instead of +0 for x = -0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: fadd.s

define float @f0(float %x) {
  %v2 = fadd float %x, 0.0
  %v3 = call nsz float @llvm.minnum.f32(float %v2, float %v2)
  ret float %v3
}

declare float @llvm.minnum.f32(float, float)
