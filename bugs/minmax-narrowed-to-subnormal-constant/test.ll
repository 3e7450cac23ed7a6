; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, minnum(fpext(x), 5.9604645e-8) gives +0 instead of 5.9604645e-8 for half x = 1.0 (with flushing).
; fpext gives exactly the same value, and a NaN for a NaN.
; llvm.minnum gives the lesser operand, and ignores a quiet NaN if the other operand is a number.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.minnum.f16{{.*}}{{0xH0001|5\.960460e-08}}

define float @f0(half %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fpext half %x to float
  %v3 = call float @llvm.minnum.f32(float %v1, float 0x3E70000000000000)
  ret float %v3
}

declare float @llvm.minnum.f32(float, float)
