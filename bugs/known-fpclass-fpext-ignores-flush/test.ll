; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(fpext(x), 0x140) gives false instead of true for x = 1e-45 (with flushing).
; fpext gives exactly the same value, and a NaN for a NaN.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f64{{.*}} 256{{$|[^0-9]}}

define i1 @f0(float nofpclass(pzero) %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 320)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f64(double, i32)
