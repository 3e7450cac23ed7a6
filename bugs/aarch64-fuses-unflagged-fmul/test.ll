; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, (x * x) + x gives -0.038760524 instead of -0.038760543 for x = -0.95960796 (with contract).
; fmul gives the product, rounded to nearest even, and a NaN for zero times infinity.
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; contract allows a rewrite only if it is an identity over the reals, and only of instructions that all carry the flag.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fmadd{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}

define float @f0(float %x) {
  %v1 = fmul float %x, %x
  %v2 = fadd contract float %v1, %x
  ret float %v2
}
