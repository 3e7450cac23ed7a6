; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, frexp.exponent(x) gives 4294966223 instead of -1073 for double x = 5e-324.
; llvm.frexp gives the exponent for a significand in [0.5, 1), and 0 for a zero.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: mul.rn.f64

define i64 @f0(double %x) {
  %v1.pair = call { double, i64 } @llvm.frexp.f64.i64(double %x)
  %v1 = extractvalue { double, i64 } %v1.pair, 1
  ret i64 %v1
}

declare { double, i64 } @llvm.frexp.f64.i64(double)
