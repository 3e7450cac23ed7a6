; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(positivezero|positivezero)/"denormal-fp-math"="positive-zero,positive-zero"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(x / -1e-45, 0x224) gives false instead of true for x = 1.0 (with flushing, positive-zero).
; fdiv gives the quotient, rounded to nearest even.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 36{{$|[^0-9]}}

define i1 @f0(float nofpclass(ninf nzero nsub nnorm) %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 548)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
