; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, is.fpclass(minimum(x, 0.0), 0x103) gives false instead of true for x = sNaN.
; llvm.minimum gives the lesser operand, with -0 less than +0, or a NaN if either operand is one.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}}{{0x7FF4000000000000|\+snan\(0x200000\)}}{{.*}} 1{{$|[^0-9]}}
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.f32{{.*}} 1{{$|[^0-9]}}

define i1 @f0(float nofpclass(qnan) %x) {
  %v2 = call float @llvm.minimum.f32(float %x, float 0.0)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 259)
  ret i1 %v3
}

declare float @llvm.minimum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
