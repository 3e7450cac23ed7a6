; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(bitcast(x), 0xf0) gives false instead of true for i32 x = 1 (with flushing).
; bitcast keeps every bit.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: and{{.*}} 2147483647{{$|[^0-9]}}

define i1 @f0(i32 %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = bitcast i32 %x to float
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 240)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f32(float, i32)
