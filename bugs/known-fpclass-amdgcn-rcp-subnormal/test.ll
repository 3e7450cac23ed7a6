; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, amdgcn.rsq(x) * 0.0 gives poison instead of NaN for x = 1e-45.
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}ninf{{.*}} 0.000000e+00

define float @f0(float nofpclass(zero) %x) {
  %v1 = call float @llvm.amdgcn.rsq.f32(float %x)
  %v3 = fmul float %v1, 0.0
  ret float %v3
}

declare float @llvm.amdgcn.rsq.f32(float)
