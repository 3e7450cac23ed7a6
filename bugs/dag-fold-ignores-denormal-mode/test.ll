; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %t.ll | FileCheck %s

; X86, fcmp oeq(0.0, 1e-45) gives false instead of true (with flushing).
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: xorl{{.*}}%eax{{.*}}%eax

define i1 @f0() denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oeq float 0.0, 0x36A0000000000000
  ret i1 %v2
}
