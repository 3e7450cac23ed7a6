; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fneg arcp(fdiv(x, 6.1005354e-5))` into `fmul arcp(x, -16392.004)`, which rounds differently.
; For x = 0x3f7fffff, the result must be 0xc6801002, and is 0xc6801001.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V3:%[^ ,)]+]] = fmul arcp float [[_X]], 0xC0D0020040000000
; WRONG-NEXT: ret float [[_V3]]
; WRONG-NEXT: }

define float @f0(float %x) {
  %v2 = fdiv float %x, 0x3F0FFC0000000000
  %v3 = fneg arcp float %v2
  ret float %v3
}
