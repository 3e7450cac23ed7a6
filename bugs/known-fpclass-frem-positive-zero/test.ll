; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(positivezero|positivezero)/"denormal-fp-math"="positive-zero,positive-zero"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(frem(-1.0, x), 0x50) gives false instead of true for x = 4.701977e-38 (with flushing, positive-zero).
; frem gives the exact remainder, with the dividend's sign even if it is zero.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 16{{$|[^0-9]}}

define i1 @f0(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = frem float -1.0, %x
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 80)
  ret i1 %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
