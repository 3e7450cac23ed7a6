; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, fcmp ogt, select, fcmp olt gives -0 instead of +0 for x = -0.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%v3

define float @f0(float %x) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  %v4 = fcmp olt float %v3, 0.0
  %v5 = select i1 %v4, float %v3, float 0.0
  ret float %v5
}
