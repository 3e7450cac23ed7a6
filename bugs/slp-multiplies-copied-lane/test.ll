; RUN: opt -passes=scalarizer,slp-vectorizer -S < %s | FileCheck %s

; slp-vectorizer, extractelement, fmul, insertelement can give -NaN instead of NaN in lane 1 for x = NaN, y = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: shufflevector{{.*}}poison{{.*}} 1.000000e+00{{.*}}poison{{.*}} 0{{$|[^0-9]}}{{.*}} 5{{$|[^0-9]}}{{.*}} 2{{$|[^0-9]}}{{.*}} 3{{$|[^0-9]}}

define <4 x float> @f0(<4 x float> %x, float %y) {
  %v2 = fmul <4 x float> %x, %x
  %v3 = insertelement <4 x float> %v2, float %y, i32 1
  ret <4 x float> %v3
}
