; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `minimum nsz(fadd(x, 0.0), y)` into `minimum nsz(x, y)`, which changes the sign of a zero.
; For x = 0x80000000, y = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_V4:%[^ ,)]+]] = call nsz float @llvm.minimum.f32(float [[_X]], float [[_Y]])
; WRONG-NEXT: ret float [[_V4]]
; WRONG-NEXT: }

define float @f0(float %x, float %y) {
  %v3 = fadd float %x, 0.0
  %v4 = call nsz float @llvm.minimum.f32(float %v3, float %y)
  ret float %v4
}

declare float @llvm.minimum.f32(float, float)
