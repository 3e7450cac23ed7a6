; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, fsub constrained(0.0, 0.0) gives +0 instead of -0 (with strictfp).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}} 0.000000e+00

define float @f0() strictfp {
  %v1 = call float @llvm.experimental.constrained.fsub.f32(float 0.0, float 0.0, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %v1
}

declare float @llvm.experimental.constrained.fsub.f32(float, float, metadata, metadata)
