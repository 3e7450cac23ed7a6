; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(positivezero|positivezero)/"denormal-fp-math"="positive-zero,positive-zero"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, -(x * x) gives +0 instead of -0 for x = -2.8603916e-21 (with flushing, positive-zero).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fneg{{.*}}%x

define float @f0(float %x) denormal_fpenv(positivezero|positivezero) {
  %v1 = fmul float %x, %x
  %v2 = fneg float %v1
  ret float %v2
}
