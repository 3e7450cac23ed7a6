; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `select nnan(y, x, fadd(x, x))` into `fadd(x, select nnan(y, -0.0, x))`, which flushes a subnormal that must be kept.
; For x = 0x00000001, y = 0x1, the result must be 0x00000001, and is 0x00000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], i1 [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = select nnan i1 [[_Y]], float -0.000000e+00, float [[_X]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fadd float [[_X]], [[_V2]]
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x, i1 %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fadd float %x, %x
  %v3 = select nnan i1 %y, float %x, float %v2
  ret float %v3
}
