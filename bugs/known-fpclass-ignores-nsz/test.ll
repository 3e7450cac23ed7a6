; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, is.fpclass(floor(x), 0x260) can give false instead of true for x = +0 (with nsz).
; llvm.floor rounds down to a whole number of the same sign.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 576{{$|[^0-9]}}

define i1 @f0(float nofpclass(nzero nsub nnorm) %x) {
  %v1 = call nsz float @llvm.floor.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 608)
  ret i1 %v2
}

declare float @llvm.floor.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
