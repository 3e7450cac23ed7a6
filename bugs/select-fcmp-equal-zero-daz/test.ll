; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `select nsz(is.fpclass(x, 0x30f), 0.0, x)` into `0.0`, which flushes a subnormal that must be kept.
; For x = 0x00000001, the result must be 0x00000001, and is 0x00000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: ret float 0.000000e+00
; WRONG-NEXT: }

define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call i1 @llvm.is.fpclass.f32(float %x, i32 783)
  %v3 = select nsz i1 %v1, float 0.0, float %x
  ret float %v3
}

declare i1 @llvm.is.fpclass.f32(float, i32)
