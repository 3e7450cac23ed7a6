; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, minnum(x - floor(x), 0.99999994) gives -NaN instead of 0.99999994 for x = +inf.
; llvm.floor rounds down to a whole number of the same sign.
; fsub gives the difference, rounded to nearest even, and +0 for a finite number less itself.
; llvm.minnum gives the lesser operand, and ignores a quiet NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_fract_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float nofpclass(nan) %x) {
  %v1 = call float @llvm.floor.f32(float %x)
  %v2 = fsub float %x, %v1
  %v4 = call float @llvm.minnum.f32(float %v2, float 0x3FEFFFFFE0000000)
  ret float %v4
}

declare float @llvm.floor.f32(float)
declare float @llvm.minnum.f32(float, float)
