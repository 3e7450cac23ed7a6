; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, -select(fcmp ogt(y, x), x, y) gives -0 instead of -1e-45 for x = 1.0, y = 1e-45 (with flushing, nnan, nsz).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.minnum.f32

define float @f0(float %x, float %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp ogt float %y, %x
  %v3 = select nnan i1 %v2, float %x, float %y
  %v4 = fneg nsz float %v3
  ret float %v4
}
