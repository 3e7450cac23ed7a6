; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %t.ll | FileCheck %s

; AMDGPU, minimumnum(x * -1.0, -1.0) gives -NaN instead of -1.0 for x = sNaN (with flushing).
; fmul gives the product, rounded to nearest even, and a NaN for zero times infinity.
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_min_f32{{.*}}v{{[0-9]+}}{{.*}}-v{{[0-9]+}}

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fmul float %x, -1.0
  %v3 = call float @llvm.minimumnum.f32(float %v2, float -1.0)
  ret float %v3
}

declare float @llvm.minimumnum.f32(float, float)
