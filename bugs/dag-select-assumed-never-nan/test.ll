; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, minimumnum(select(fcmp oeq(x, z), y, x), x) gives -NaN instead of -inf for x = -inf, y = -sNaN, z = -inf (with nnan).
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcmp{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}

define float @f0(float %x, float %y, float %z) {
  %v3 = fcmp nnan oeq float %x, %z
  %v4 = select i1 %v3, float %y, float %x
  %v5 = call float @llvm.minimumnum.f32(float %v4, float %x)
  ret float %v5
}

declare float @llvm.minimumnum.f32(float, float)
