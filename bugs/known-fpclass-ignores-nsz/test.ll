; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, is.fpclass(x * x, 0x62) can give false instead of true for x = +0 (with nsz).
; fmul gives the product, rounded to nearest even, and a NaN for zero times infinity.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}}{{0x7FF8000000000000|\+qnan}}{{.*}} 66{{$|[^0-9]}}
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 66{{$|[^0-9]}}

define i1 @f0(float %x) {
  %v1 = fmul nsz float %x, %x
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 98)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f32(float, i32)
