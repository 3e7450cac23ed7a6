; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, fabs(minimum(fabs(x), 0.0)) can give -NaN instead of NaN for x = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%v3

define float @f0(float %x) {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v3 = call float @llvm.minimum.f32(float %v1, float 0.0)
  %v4 = call float @llvm.fabs.f32(float %v3)
  ret float %v4
}

declare float @llvm.fabs.f32(float)
declare float @llvm.minimum.f32(float, float)
