; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, minnum(x + 0.0, 0.0) gives -0 instead of +0 for x = -0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.minnum.f32{{.*}}%x{{.*}} 0.000000e+00

define float @f0(float %x) {
  %v2 = fadd float %x, 0.0
  %v3 = call nsz float @llvm.minnum.f32(float %v2, float 0.0)
  ret float %v3
}

declare float @llvm.minnum.f32(float, float)
