; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|dynamic)/"denormal-fp-math"="preserve-sign,dynamic"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(fma(x, x, x), 0x70) gives false instead of true for x = -1e-45 (with flushing, preserve-sign,dynamic).
; llvm.fma gives a * b + c from the exact product, rounded to nearest even.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 80{{$|[^0-9]}}

define i1 @f0(float %x) denormal_fpenv(preservesign|dynamic) {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 112)
  ret i1 %v2
}

declare float @llvm.fma.f32(float, float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
