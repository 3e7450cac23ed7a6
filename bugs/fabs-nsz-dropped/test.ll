; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, fabs(x) gives -0 instead of +0 for x = -0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%x

define float @f0(float nofpclass(nan ninf nsub nnorm) %x) {
  %v1 = call nsz float @llvm.fabs.f32(float %x)
  ret float %v1
}

declare float @llvm.fabs.f32(float)
