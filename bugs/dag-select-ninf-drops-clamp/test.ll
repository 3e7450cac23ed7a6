; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, select(fcmp ogt(x, 3.4028235e38), 3.4028235e38, x) gives +inf instead of 3.4028235e38 for x = +inf (with ninf, nnan).
; fcmp ogt is true exactly when its operands compare as greater, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: setp.gt.f32

define float @f0(float %x) {
  %v2 = fcmp ogt float %x, 0x47EFFFFFE0000000
  %v3 = select nnan ninf i1 %v2, float 0x47EFFFFFE0000000, float %x
  ret float %v3
}
