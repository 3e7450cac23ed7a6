; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, fcmp oeq(uitofp(x), 1e-45) gives false instead of true for x = false (with flushing).
; uitofp reads its operand as unsigned, and gives that value, rounded to nearest even.
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}false

define i1 @f0(i1 %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = uitofp i1 %x to float
  %v3 = fcmp oeq float %v1, 0x36A0000000000000
  ret i1 %v3
}
