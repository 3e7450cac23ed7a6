; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, hang on copysign(copysign(y, x) * y, copysign(y, x)) with float (with nnan).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define

define float @f0(float nofpclass(pinf pzero psub pnorm) %x, float %y) {
  %v2 = call nnan float @llvm.copysign.f32(float %y, float %x)
  %v3 = fmul float %v2, %y
  %v4 = call float @llvm.copysign.f32(float %v3, float %v2)
  ret float %v4
}

declare float @llvm.copysign.f32(float, float)
