; RUN: llc -mattr=+fullfp16 -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, sitofp(fptosi(x)) gives 32768.0 instead of 65504.0 for half x = 65504.0.
; fptosi gives its operand, rounded toward zero, as a signed integer, whenever the rounded value fits.
; sitofp reads its operand as signed, so that an i1 true is -1.0, and gives that value, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcvtzs{{.*}}h{{[0-9]+}}{{.*}}h{{[0-9]+}}

define half @f0(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = sitofp i32 %v1 to half
  ret half %v2
}
