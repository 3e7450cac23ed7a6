; RUN: opt -passes=instsimplify -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instsimplify turns `maximumnum(maximumnum nsz(y, x), y)` into `maximumnum nsz(y, x)`, which changes the sign of a zero.
; For x = 0x80000000, y = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instsimplify) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]], float [[_Y:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = call nsz float @llvm.maximumnum.f32(float [[_Y]], float [[_X]])
; WRONG-NEXT: ret float [[_V2]]
; WRONG-NEXT: }

define float @f0(float %x, float %y) {
  %v2 = call nsz float @llvm.maximumnum.f32(float %y, float %x)
  %v3 = call float @llvm.maximumnum.f32(float %v2, float %y)
  ret float %v3
}

declare float @llvm.maximumnum.f32(float, float)
