; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, 0.0 - x gives -0 instead of +0 for bfloat x = +0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_cvt_pk_bf16_f32{{.*}}v{{[0-9]+}}{{.*}}-v{{[0-9]+}}{{.*}}s{{[0-9]+}}

define bfloat @f0(bfloat %x) {
  %v2 = fsub bfloat 0.0, %x
  ret bfloat %v2
}
