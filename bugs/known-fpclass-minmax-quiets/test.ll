; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(minnum(<5.877472e-39 nan,0x7fa00000>, nan,0x7f800001), 0x103)` into `is.fpclass(minnum(<5.877472e-39 nan,0x7fa00000>, nan,0x7f800001), 0x1)`, which changes the result.
; The result must be 0x0 or 0x1, and is <0x0 0x0>.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define <2 x i1> @f0(
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = call <2 x float> @llvm.minnum.v2f32(<2 x float> <float 0x3800000000000000, float 0x7FF4000000000000>, <2 x float> splat (float 0x7FF0000020000000))
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call <2 x i1> @llvm.is.fpclass.v2f32(<2 x float> [[_V2]], i32 1)
; WRONG-NEXT: ret <2 x i1> [[_V3]]
; WRONG-NEXT: }

define <2 x i1> @f0() {
  %v2 = call <2 x float> @llvm.minnum.v2f32(<2 x float> <float 0x3800000000000000, float 0x7FF4000000000000>, <2 x float> <float 0x7FF0000020000000, float 0x7FF0000020000000>)
  %v3 = call <2 x i1> @llvm.is.fpclass.v2f32(<2 x float> %v2, i32 259)
  ret <2 x i1> %v3
}

declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)
declare <2 x i1> @llvm.is.fpclass.v2f32(<2 x float>, i32)
