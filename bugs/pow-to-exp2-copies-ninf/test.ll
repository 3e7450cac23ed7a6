; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, pow(0.25, x) gives poison instead of +0 for x = 3.4028235e38 (with ninf).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}} -2.000000e+00

define float @f0(float %x) {
  %v2 = call ninf float @llvm.pow.f32(float 0.25, float %x)
  ret float %v2
}

declare float @llvm.pow.f32(float, float)
