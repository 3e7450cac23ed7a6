; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|ieee)/"denormal-fp-math"="preserve-sign,ieee"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %t.ll | FileCheck %s

; AMDGPU, maximumnum(x, 1e-45) gives 1e-45 instead of +0 for x = 1.1754942e-38 (with flushing, preserve-sign,ieee).
; llvm.maximumnum gives the greater operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_mul_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float %x) denormal_fpenv(preservesign|ieee) {
  %v2 = call float @llvm.maximumnum.f32(float %x, float 0x36A0000000000000)
  ret float %v2
}

declare float @llvm.maximumnum.f32(float, float)
