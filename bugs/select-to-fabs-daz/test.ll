; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, select(fcmp ogt(x, 0.0), -x, x) gives -1e-45 instead of 1e-45 for x = 1e-45 (with flushing, nnan, nsz).
; fcmp ogt is true exactly when its operands compare as greater, where a NaN is unordered and -0 equals +0.
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; select gives the operand that its condition picks, unchanged.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.fabs.f32

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = fneg float %x
  %v4 = select nnan nsz i1 %v2, float %v3, float %x
  ret float %v4
}
