; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `select(fcmp ugt(x, 0.0), 0.0, x)` to code that gives `0x7fe00000`, which changes the result.
; For x = 0x7fa00000, the result must be 0x00000000, and is 0x7fe00000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=aarch64-linux-gnu) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: // @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: movi d1, #0000000000000000
; WRONG-NEXT{LITERAL}: fminnm s0, s0, s1
; WRONG-NEXT{LITERAL}: ret
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: // -- End function

define float @f0(float %x) {
  %v2 = fcmp ugt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  ret float %v3
}
