; RUN: llc -mattr=+avx512dq -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, minimumnum(x, y) gives NaN instead of +0 for x = +0, y = NaN.
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: vfpclassss{{.*}}%xmm{{[0-9]+}}{{.*}}%k{{[0-9]+}}

define float @f0(float nofpclass(nan) %x, float %y) {
  %v2 = call float @llvm.minimumnum.f32(float %x, float %y)
  ret float %v2
}

declare float @llvm.minimumnum.f32(float, float)
