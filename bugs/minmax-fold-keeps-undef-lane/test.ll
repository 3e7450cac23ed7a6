; RUN: opt -passes=instsimplify -S < %s | FileCheck %s

; InstSimplify, maxnum(x, <inf undef>) gives +0 instead of 1.0 in lane 1 for x = 1.0.
; llvm.maxnum gives the greater operand, and ignores a quiet NaN if the other operand is a number.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}{{0x7FF0000000000000|\+inf}}{{.*}}undef

define <2 x float> @f0(<2 x float> %x) {
  %v2 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %x, <2 x float> <float 0x7FF0000000000000, float undef>)
  ret <2 x float> %v2
}

declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>)
