; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, select(y, x, x + x) gives +0 instead of 1e-45 for x = 1e-45, y = true (with flushing, nnan).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: select{{.*}} -0.000000e+00

define float @f0(float %x, i1 %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = fadd float %x, %x
  %v3 = select nnan i1 %y, float %x, float %v2
  ret float %v3
}
