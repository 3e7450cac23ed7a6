; RUN: llc -mattr=+fullfp16 -mtriple=aarch64-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `sitofp(fptosi(x))` to code that gives `0x7800`, which changes the result.
; For x = 0x7bff, the result must be 0x7bff, and is 0x7800.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mattr=+fullfp16 -mtriple=aarch64-linux-gnu) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: // @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: fcvtzs h0, h0
; WRONG-NEXT{LITERAL}: scvtf h0, h0
; WRONG-NEXT{LITERAL}: ret
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: // -- End function

define half @f0(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = sitofp i32 %v1 to half
  ret half %v2
}
