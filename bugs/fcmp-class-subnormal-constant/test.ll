; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `is.fpclass(select(fcmp oge(x, 1e-45), x, 1e-45), 0xc0)` into `is.fpclass(select(fcmp oge(x, 1e-45), x, 1e-45), 0x80)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define i1 @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fcmp oge float [[_X]], 0x36A0000000000000
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = select i1 [[_V2]], float [[_X]], float 0x36A0000000000000
; WRONG-NEXT: [[_V4:%[^ ,)]+]] = call i1 @llvm.is.fpclass.f32(float [[_V3]], i32 128)
; WRONG-NEXT: ret i1 [[_V4]]
; WRONG-NEXT: }

define i1 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 192)
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
