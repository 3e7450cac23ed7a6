; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1100 < %s | FileCheck %s

; AMDGPU, minimumnum(fpext(y), x) gives -NaN instead of +inf for x = +inf, bfloat y = -sNaN.
; fpext gives exactly the same value, and a NaN for a NaN.
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_min_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float %x, bfloat %y) {
  %v2 = fpext bfloat %y to float
  %v3 = call float @llvm.minimumnum.f32(float %v2, float %x)
  ret float %v3
}

declare float @llvm.minimumnum.f32(float, float)
