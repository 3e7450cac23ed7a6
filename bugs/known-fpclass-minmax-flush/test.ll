; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(minimumnum(x, -1e-45), 0x30) gives false instead of true for x = +0 (with flushing).
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 16{{$|[^0-9]}}

define i1 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minimumnum.f32(float %x, float 0xB6A0000000000000)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 48)
  ret i1 %v3
}

declare float @llvm.minimumnum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
