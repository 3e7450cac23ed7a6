; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, copysign(x, -0.0 - x) can give -NaN instead of NaN for x = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%v2

define float @f0(float %x) {
  %v2 = fsub float -0.0, %x
  %v3 = call float @llvm.copysign.f32(float %x, float %v2)
  ret float %v3
}

declare float @llvm.copysign.f32(float, float)
