; RUN: opt -passes=instcombine -mtriple=amdgcn-amd-amdhsa -S < %s | FileCheck %s

; InstCombine for AMDGPU, amdgcn.fmul.legacy(x, 1.0) gives -0 instead of +0 for x = -0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%x

define float @f0(float %x) {
  %v2 = call float @llvm.amdgcn.fmul.legacy(float %x, float 1.0)
  ret float %v2
}

declare float @llvm.amdgcn.fmul.legacy(float, float)
