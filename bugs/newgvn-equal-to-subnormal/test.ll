; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=newgvn -S < %t.ll | FileCheck %s

; newgvn, phi(1e-45, x) after br fcmp une(x, 1e-45) gives 1e-45 instead of +0 for x = +0 (with flushing).
; This operation must give a zero in place of a subnormal (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}{{0x36A0000000000000|1\.401300e-45}}

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
b0:
  %v2 = fcmp une float %x, 0x36A0000000000000
  br i1 %v2, label %b2, label %b1
b1:
  br label %b2
b2:
  %v3 = phi float [ 0x36A0000000000000, %b0 ], [ %x, %b1 ]
  ret float %v3
}
