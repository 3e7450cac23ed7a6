; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(fptrunc(x), 0xfc) gives false instead of true for x = 5.9604645e-8 (with flushing).
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fcmp{{.*}}ole{{.*}}{{0x3E60000000000000|f0x33000000}}

define i1 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fptrunc float %x to half
  %v2 = call i1 @llvm.is.fpclass.f16(half %v1, i32 252)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f16(half, i32)
