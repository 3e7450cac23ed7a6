; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, pow(x, 2.0) can give -0 instead of +0 for x = +0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}nsz

define float @f0(float %x) {
  %v2 = call nsz float @llvm.pow.f32(float %x, float 2.0)
  ret float %v2
}

declare float @llvm.pow.f32(float, float)
