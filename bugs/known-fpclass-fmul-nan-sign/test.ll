; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, copysign(0.0, x * 0.0) + 0.0 can give -0 instead of +0 for x = +inf.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%v3

define float @f0(float nofpclass(nan ninf nzero nsub nnorm) %x) {
  %v2 = fmul float %x, 0.0
  %v3 = call float @llvm.copysign.f32(float 0.0, float %v2)
  %v4 = fadd float %v3, 0.0
  ret float %v4
}

declare float @llvm.copysign.f32(float, float)
