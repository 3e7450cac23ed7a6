; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `select(fcmp ugt(x, -0.0), -0.0, x)` to code that gives `0x80000000`, which changes the sign of a zero.
; For x = 0x00000000, the result must be 0x00000000, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=riscv64-linux-gnu) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 1
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: lui a0, 524288
; WRONG-NEXT{LITERAL}: fmv.w.x fa5, a0
; WRONG-NEXT{LITERAL}: fmin.s fa0, fa0, fa5
; WRONG-NEXT{LITERAL}: ret
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define float @f0(float %x) {
  %v2 = fcmp ugt float %x, -0.0
  %v3 = select i1 %v2, float -0.0, float %x
  ret float %v3
}
