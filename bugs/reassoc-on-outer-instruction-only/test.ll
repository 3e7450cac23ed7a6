; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, (x * 0.5) * -2.0 gives 2.3509886e-38 instead of 2.3509887e-38 for x = -2.3509886e-38 (with reassoc).
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; reassoc allows a rewrite only if it is an identity over the reals, and only of instructions that all carry the flag.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fneg

define float @f0(float %x) {
  %v2 = fmul float %x, 0.5
  %v4 = fmul reassoc float %v2, -2.0
  ret float %v4
}
