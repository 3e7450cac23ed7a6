; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, fptrunc(x * y) gives +0 instead of -0 for x = +0, y = -0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_fma_mixlo_f16{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define half @f0(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fptrunc float %v2 to half
  ret half %v3
}
