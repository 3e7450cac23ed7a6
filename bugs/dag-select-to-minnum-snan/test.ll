; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, select(fcmp ugt(x, 0.0), 0.0, x) gives NaN instead of +0 for x = sNaN.
; fcmp ugt is true exactly when its operands compare as greater or unordered, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: fminnm

define float @f0(float %x) {
  %v2 = fcmp ugt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  ret float %v3
}
