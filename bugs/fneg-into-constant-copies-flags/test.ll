; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, -(x / 6.1005354e-5) gives -16392.002 instead of -16392.004 for x = 0.99999994 (with arcp).
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; arcp allows a rewrite only if it is an identity over the reals, and only of instructions that all carry the flag.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}{{0xC0D0020040000000|f0xC6801002}}

define float @f0(float %x) {
  %v2 = fdiv float %x, 0x3F0FFC0000000000
  %v3 = fneg arcp float %v2
  ret float %v3
}
