; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, uitofp(x) gives 4294967296.0 instead of 4278190080.0 for i32 x = -8388609.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_cvt_f32_u32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define bfloat @f0(i32 %x) {
  %v1 = uitofp i32 %x to bfloat
  ret bfloat %v1
}
