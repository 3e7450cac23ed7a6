; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `ldexp(x, y)` to code that gives `0xbfe0000000000000`, which changes the result.
; For x = 0xbff0000000000000, y = 0x7fffffffffffffff, the result must be 0xfff0000000000000, and is 0xbfe0000000000000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8 | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 4
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: jmp ldexp@PLT # TAILCALL
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define double @f0(double %x, i64 %y) {
  %v2 = call double @llvm.ldexp.f64.i64(double %x, i64 %y)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
