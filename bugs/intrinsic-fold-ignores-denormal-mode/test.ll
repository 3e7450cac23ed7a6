; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instsimplify -S < %t.ll | FileCheck %s

; InstSimplify, erff(5.877472e-39) gives 6.632016e-39 instead of +0 (with flushing).
; This operation must give a zero in place of a subnormal (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}{{0x38020DD740000000|f0x0048375D}}

define float @f0() denormal_fpenv(preservesign|preservesign) {
  %v1 = call float @erff(float 0x3800000000000000)
  ret float %v1
}

declare float @erff(float)
