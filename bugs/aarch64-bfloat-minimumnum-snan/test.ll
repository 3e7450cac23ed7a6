; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, minimumnum(x, y) gives NaN instead of +0 for bfloat x = sNaN, bfloat y = +0.
; llvm.minimumnum gives the lesser operand, with -0 less than +0, and ignores any NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fminnm{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}

define bfloat @f0(bfloat %x, bfloat %y) {
  %v2 = call bfloat @llvm.minimumnum.bf16(bfloat %x, bfloat %y)
  ret bfloat %v2
}

declare bfloat @llvm.minimumnum.bf16(bfloat, bfloat)
