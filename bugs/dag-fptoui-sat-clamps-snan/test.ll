; RUN: llc -mattr=+fp-armv8 -mtriple=armv7-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, fptoui sat(x) gives 65535 instead of 0 for x = sNaN.
; llvm.fptoui.sat gives its operand, rounded toward zero, as an unsigned integer, clamped to its range, and 0 for a NaN.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: vcmp.f32

define i16 @f0(float %x) {
  %v1 = call i16 @llvm.fptoui.sat.i16.f32(float %x)
  ret i16 %v1
}

declare i16 @llvm.fptoui.sat.i16.f32(float)
