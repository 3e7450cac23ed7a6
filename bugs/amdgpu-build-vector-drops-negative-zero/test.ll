; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; AMDGPU, insertelement(x, -0.0, 0) gives +0 instead of -0 in lane 0 for half x = +0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_and_b32

define <2 x half> @f0(<2 x half> %x) {
  %v2 = insertelement <2 x half> %x, half -0.0, i32 0
  ret <2 x half> %v2
}
