; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, fptrunc(x) gives +0 instead of -NaN for double x = -NaN.
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcvtxn{{.*}}s{{[0-9]+}}{{.*}}d{{[0-9]+}}

define bfloat @f0(double %x) {
  %v1 = fptrunc double %x to bfloat
  ret bfloat %v1
}
