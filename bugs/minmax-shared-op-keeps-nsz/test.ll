; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, maximumnum(maximumnum(y, x), y) can give -0 instead of +0 for x = -0, y = +0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%v2

define float @f0(float %x, float %y) {
  %v2 = call nsz float @llvm.maximumnum.f32(float %y, float %x)
  %v3 = call float @llvm.maximumnum.f32(float %v2, float %y)
  ret float %v3
}

declare float @llvm.maximumnum.f32(float, float)
