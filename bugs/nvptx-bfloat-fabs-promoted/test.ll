; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_75 < %s | FileCheck %s

; NVPTX, fabs(x) gives NaN instead of sNaN for bfloat x = sNaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: setp.nan.f32

define bfloat @f0(bfloat %x) {
  %v1 = call bfloat @llvm.fabs.bf16(bfloat %x)
  ret bfloat %v1
}

declare bfloat @llvm.fabs.bf16(bfloat)
