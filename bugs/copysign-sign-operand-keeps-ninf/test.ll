; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, copysign(y, bitcast(or(x, 1))) gives poison instead of 1.1754944e-38 for i32 x = 2139095040, y = 1.1754944e-38 (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK-LABEL: define
; CHECK-NOT: bitcast{{.*}}%x

define float @f0(i32 %x, float %y) {
  %v3 = or i32 %x, 1
  %v4 = bitcast i32 %v3 to float
  %v5 = call ninf float @llvm.copysign.f32(float %y, float %v4)
  ret float %v5
}

declare float @llvm.copysign.f32(float, float)
