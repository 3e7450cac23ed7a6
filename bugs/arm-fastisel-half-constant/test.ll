; RUN: llc -O0 -mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `1.0` to code that gives `0x0000`, which changes the result.
; The result must be 0x3c00, and is 0x0000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-O0 -mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,%function
; WRONG-NEXT{LITERAL}: .code 32
; WRONG-NEXT{LITERAL}: f0: @ @f0
; WRONG-NEXT{LITERAL}: .fnstart
; WRONG-NEXT{LITERAL}: @ %bb.0:
; WRONG-NEXT{LITERAL}: vmov.f32 s0, #-1.937500e+00
; WRONG-NEXT{LITERAL}: bx lr
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .fnend
; WRONG-NEXT{LITERAL}: @ -- End function

define half @f0() {
  ret half 1.0
}
