; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, select(fcmp ogt(x, -0.0), 0.0, x) gives +0 instead of 1e-45 for x = 1e-45 (with flushing, nsz).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fcmp{{.*}}oge{{.*}} 0.000000e+00

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp ogt float %x, -0.0
  %v4 = select nsz i1 %v2, float 0.0, float %x
  ret float %v4
}
