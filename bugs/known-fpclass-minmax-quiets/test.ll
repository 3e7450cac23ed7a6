; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, minnum, is.fpclass gives false instead of true in lane 1.
; llvm.minnum gives the lesser operand, and ignores a quiet NaN if the other operand is a number.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.is.fpclass.v2f32{{.*}} 1{{$|[^0-9]}}

define <2 x i1> @f0() {
  %v2 = call <2 x float> @llvm.minnum.v2f32(<2 x float> <float 0x3800000000000000, float 0x7FF4000000000000>, <2 x float> <float 0x7FF0000020000000, float 0x7FF0000020000000>)
  %v3 = call <2 x i1> @llvm.is.fpclass.v2f32(<2 x float> %v2, i32 259)
  ret <2 x i1> %v3
}

declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)
declare <2 x i1> @llvm.is.fpclass.v2f32(<2 x float>, i32)
