; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(positivezero|positivezero)/"denormal-fp-math"="positive-zero,positive-zero"/' %s > %t.ll
; RUN: opt -passes=reassociate -S < %t.ll | FileCheck %s

; reassociate, (x / -1e-45) + -1e-45 gives -inf instead of +inf for x = 1.1754944e-38 (with flushing, positive-zero).
; fdiv gives the quotient, rounded to nearest even.
; fadd gives the sum, rounded to nearest even, and +0 for zeros of opposite signs.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fdiv{{.*}}{{0x36A0000000000000|1\.401300e-45}}

define float @f0(float %x) denormal_fpenv(positivezero|positivezero) {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = fadd float %v2, 0xB6A0000000000000
  ret float %v3
}
