; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, -1e-45 - (x - x) gives +0 instead of -0 for x = +0 (with flushing).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fadd{{.*}}{{0xB6A0000000000000|-1\.401300e-45}}

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fsub float %x, %x
  %v3 = fsub float 0xB6A0000000000000, %v1
  ret float %v3
}
