; RUN: llc -mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, minimumnum(y, minnum(x, 0.0)) gives NaN instead of -inf for x = sNaN, y = -inf.
; llvm.minnum gives the lesser operand, and ignores a quiet NaN if the other operand is a number.
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: vcmp.f32{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}

define float @f0(float %x, float %y) {
  %v3 = call float @llvm.minnum.f32(float %x, float 0.0)
  %v4 = call float @llvm.minimumnum.f32(float %y, float %v3)
  ret float %v4
}

declare float @llvm.minimumnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
