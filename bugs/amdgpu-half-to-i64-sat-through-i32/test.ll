; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, fptoui sat(x) gives 4294967295 instead of 18446744073709551615 for half x = +inf.
; llvm.fptoui.sat gives its operand, rounded toward zero, as an unsigned integer, clamped to its range, and 0 for a NaN.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_cvt_f32_f16{{.*}}v{{[0-9]+}}.l

define i64 @f0(half %x) {
  %v1 = call i64 @llvm.fptoui.sat.i64.f16(half %x)
  ret i64 %v1
}

declare i64 @llvm.fptoui.sat.i64.f16(half)
