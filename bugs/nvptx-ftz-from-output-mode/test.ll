; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|ieee)/"denormal-fp-math"="preserve-sign,ieee"/' %s > %t.ll
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %t.ll | FileCheck %s

; NVPTX, y + x gives +0 instead of -0 for x = -1e-45, y = +0 (with flushing, preserve-sign,ieee).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: add.rn.ftz.f32

define float @f0(float %x, float %y) denormal_fpenv(preservesign|ieee) {
  %v2 = fadd float %y, %x
  ret float %v2
}
