; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `fptoui(x)` to code that gives `<0xff 0xff 0x00>`, which changes the result.
; For x = <0x7fc00000 0x00000000 0x00000000>, the result must be 0x00..=0xff or 0x00, and is <0xff 0xff 0x00>.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=riscv64-linux-gnu) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 1
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: fcvt.lu.s a1, fa0, rtz
; WRONG-NEXT{LITERAL}: fcvt.lu.s a2, fa1, rtz
; WRONG-NEXT{LITERAL}: slli a2, a2, 8
; WRONG-NEXT{LITERAL}: or a1, a1, a2
; WRONG-NEXT{LITERAL}: fcvt.lu.s a2, fa2, rtz
; WRONG-NEXT{LITERAL}: sh a1, 0(a0)
; WRONG-NEXT{LITERAL}: sb a2, 2(a0)
; WRONG-NEXT{LITERAL}: ret
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define <3 x i8> @f0(<3 x float> %x) {
  %v1 = fptoui <3 x float> %x to <3 x i8>
  ret <3 x i8> %v1
}
