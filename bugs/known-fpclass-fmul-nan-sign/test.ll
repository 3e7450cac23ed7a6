; RUN: opt -passes=instsimplify -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instsimplify turns `fadd(copysign(0.0, fmul(x, 0.0)), 0.0)` into `copysign(0.0, fmul(x, 0.0))`, which changes the sign of a zero.
; For x = 0x7f800000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instsimplify) | model.

; CHECK: f0
; WRONG: define float @f0(float nofpclass(nan ninf nzero nsub nnorm) [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fmul float [[_X]], 0.000000e+00
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = call float @llvm.copysign.f32(float 0.000000e+00, float [[_V2]])
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float nofpclass(nan ninf nzero nsub nnorm) %x) {
  %v2 = fmul float %x, 0.0
  %v3 = call float @llvm.copysign.f32(float 0.0, float %v2)
  %v4 = fadd float %v3, 0.0
  ret float %v4
}

declare float @llvm.copysign.f32(float, float)
