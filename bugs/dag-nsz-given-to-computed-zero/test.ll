; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, frem(x, 1.0) gives +0 instead of -0 for x = -1.0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: fabs.s

define float @f0(float %x) {
  %v2 = frem nsz float %x, 1.0
  ret float %v2
}
