; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(select(fcmp ogt(x, y), x, y), 0x60) gives true instead of false for x = +0, y = 1e-45 (with flushing, nnan).
; fcmp ogt is true exactly when its operands compare as greater, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.maxnum.f32

define i1 @f0(float %x, float %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp nnan ogt float %x, %y
  %v3 = select i1 %v2, float %x, float %y
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 96)
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
