; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, fcmp oeq(phi(y, x), x) after br fcmp ogt(x, y) gives false instead of true for x = +0, y = sNaN (with nnan).
; fcmp ogt is true exactly when its operands compare as greater, where a NaN is unordered and -0 equals +0.
; phi gives the value from the block that ran before, unchanged.
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: fminnm

define i1 @f0(float %x, float %y) {
b0:
  %v2 = fcmp ogt float %x, %y
  br i1 %v2, label %b2, label %b1
b1:
  br label %b2
b2:
  %v3 = phi nnan float [ %y, %b0 ], [ %x, %b1 ]
  %v4 = fcmp oeq float %v3, %x
  ret i1 %v4
}
