; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fabs(fabs nsz(select(x, 0.0, y)))` into `select nsz(x, 0.0, fabs(y))`, which changes the sign of a zero.
; For x = 0x0, y = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(i1 [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = call float @llvm.fabs.f32(float [[_Y]])
; WRONG-NEXT: [[_V4:%[^ ,)]+]] = select nsz i1 [[_X]], float 0.000000e+00, float [[_1]]
; WRONG-NEXT: ret float [[_V4]]
; WRONG-NEXT: }

define float @f0(i1 %x, float %y) {
  %v3 = select i1 %x, float 0.0, float %y
  %v4 = call nsz float @llvm.fabs.f32(float %v3)
  %v5 = call float @llvm.fabs.f32(float %v4)
  ret float %v5
}

declare float @llvm.fabs.f32(float)
