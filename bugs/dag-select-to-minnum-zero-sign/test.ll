; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, select(fcmp ugt(x, -0.0), -0.0, x) gives -0 instead of +0 for x = +0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fmin.s

define float @f0(float %x) {
  %v2 = fcmp ugt float %x, -0.0
  %v3 = select i1 %v2, float -0.0, float %x
  ret float %v3
}
