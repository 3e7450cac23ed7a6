; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, sitofp(x) gives 17039360.0 instead of 16908288.0 for i32 x = 16973823.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: cvt.rn.f32.s32

define bfloat @f0(i32 %x) {
  %v1 = sitofp i32 %x to bfloat
  ret bfloat %v1
}
