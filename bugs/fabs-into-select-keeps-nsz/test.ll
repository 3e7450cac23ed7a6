; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, fabs(fabs(select(x, 0.0, y))) can give -0 instead of +0 for x = false, y = +0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: select{{.*}}nsz{{.*}} 0.000000e+00

define float @f0(i1 %x, float %y) {
  %v3 = select i1 %x, float 0.0, float %y
  %v4 = call nsz float @llvm.fabs.f32(float %v3)
  %v5 = call float @llvm.fabs.f32(float %v4)
  ret float %v5
}

declare float @llvm.fabs.f32(float)
