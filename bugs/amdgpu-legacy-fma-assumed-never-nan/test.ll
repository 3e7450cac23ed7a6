; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; AMDGPU, fcmp ueq(amdgcn.fma.legacy(x, x, x), x) gives false instead of true for x = -inf.
; llvm.amdgcn.fma.legacy gives a * b + c with one rounding, but the product is zero if either factor is, whatever the other.
; fcmp ueq is true exactly when its operands compare as equal or unordered, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_cmp_eq_f32

define i1 @f0(float nofpclass(nan) %x) {
  %v1 = call float @llvm.amdgcn.fma.legacy(float %x, float %x, float %x)
  %v2 = fcmp ueq float %v1, %x
  ret i1 %v2
}

declare float @llvm.amdgcn.fma.legacy(float, float, float)
