; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, fcmp oge(fabs(x), -1.1754944e-38) gives false instead of true for x = +0 (with flushing).
; llvm.fabs clears the sign bit and no other, even of a NaN or a subnormal.
; fcmp oge is true exactly when its operands compare as equal or greater, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fcmp{{.*}}one{{.*}} 0.000000e+00

define i1 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v3 = fcmp oge float %v1, 0xB810000000000000
  ret i1 %v3
}

declare float @llvm.fabs.f32(float)
