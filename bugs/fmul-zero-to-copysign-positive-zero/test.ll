; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(positivezero|positivezero)/"denormal-fp-math"="positive-zero,positive-zero"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, x * 0.0 gives -0 instead of +0 for x = -1e-45 (with flushing, positive-zero, nnan).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.copysign.f32{{.*}} 0.000000e+00

define float @f0(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = fmul nnan float %x, 0.0
  ret float %v2
}
