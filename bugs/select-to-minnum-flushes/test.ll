; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fneg nsz(select nnan(fcmp ogt(y, x), x, y))` into `fneg nsz(minnum(y, x))`, which flushes a subnormal that must be kept.
; For x = 0x3f800000, y = 0x00000001, the result must be 0x80000001, and is 0x80000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call float @llvm.minnum.f32(float [[_Y]], float [[_X]])
; WRONG-NEXT: [[_V4:%[^ ,)]+]] = fneg nsz float [[_V3]]
; WRONG-NEXT: ret float [[_V4]]
; WRONG-NEXT: }

define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp ogt float %y, %x
  %v3 = select nnan i1 %v2, float %x, float %y
  %v4 = fneg nsz float %v3
  ret float %v4
}
