; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(ieee|dynamic)/"denormal-fp-math"="ieee,dynamic"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, fptrunc(fpext(x) * -5.9604645e-8) can give -0 instead of -5.9604645e-8 for half x = 1.0 (with ieee,dynamic).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}{{0xH8001|-5\.960460e-08}}

define half @f0(half %x) denormal_fpenv(ieee|dynamic) {
  %v1 = fpext half %x to float
  %v3 = fmul float %v1, 0xBE70000000000000
  %v4 = fptrunc float %v3 to half
  ret half %v4
}
