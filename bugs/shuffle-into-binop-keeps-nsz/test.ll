; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, shufflevector(x * 0.0, x) can give -0 instead of +0 in lane 1 for x = +0 (with nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}nsz{{.*}} 0.000000e+00{{.*}} 1.000000e+00{{.*}} 0.000000e+00

define <4 x float> @f0(<4 x float> nofpclass(nan) %x) {
  %v2 = fmul nsz <4 x float> %x, <float 0.0, float 0.0, float 0.0, float 0.0>
  %v3 = shufflevector <4 x float> %v2, <4 x float> %x, <4 x i32> <i32 0, i32 5, i32 6, i32 3>
  ret <4 x float> %v3
}
