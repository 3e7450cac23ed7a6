; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %t.ll | FileCheck %s

; AArch64, x / 5.877472e-39 gives +0 instead of NaN for x = +0 (with flushing).
; fdiv gives the quotient, rounded to nearest even.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: fmul

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fdiv float %x, 0x3800000000000000
  ret float %v2
}
