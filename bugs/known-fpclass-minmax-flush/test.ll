; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instsimplify -S < %t.ll | FileCheck %s

; InstSimplify, fcmp oeq(minnum(x, -1e-45), 0.0) gives false instead of true for x = +0 (with flushing).
; llvm.minnum gives the lesser operand, and ignores a quiet NaN if the other operand is a number.
; fcmp oeq is true exactly when its operands compare as equal, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}false

define i1 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minnum.f32(float %x, float 0xB6A0000000000000)
  %v4 = fcmp oeq float %v2, 0.0
  ret i1 %v4
}

declare float @llvm.minnum.f32(float, float)
