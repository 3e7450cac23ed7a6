; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instsimplify -S < %t.ll | FileCheck %s

; InstSimplify, fcmp oeq(x, -1e-45) gives false instead of true for x = +0 (with flushing).
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}false

define i1 @f0(float nofpclass(ninf nsub nnorm) %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oeq float %x, 0xB6A0000000000000
  ret i1 %v2
}
