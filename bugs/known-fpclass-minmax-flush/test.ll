; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(minimumnum(x, -1e-45), 0x30)` into `is.fpclass(minimumnum(x, -1e-45), 0x10)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = call float @llvm.minimumnum.f32(float [[_X]], float -1.401300e-45)
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f32(float [[_V2]], /* (nsub) */ i32 16)
; WRONG-NEXT: ret i1 [[_V3]]
; WRONG-NEXT: }

define i1 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minimumnum.f32(float %x, float 0xB6A0000000000000)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 48)
  ret i1 %v3
}

declare float @llvm.minimumnum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
