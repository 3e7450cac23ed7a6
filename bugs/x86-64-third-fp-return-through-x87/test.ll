; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `x` to code that gives `<0x8000000000000000 0x7ff0000000000000 0xfffc000000000000>`, which changes the bits of a NaN.
; For x = <0x8000000000000000 0x7ff0000000000000 0xfff4000000000000>, the result must be 0x8000000000000000 or 0x7ff0000000000000 or 0xfff4000000000000, and is <0x8000000000000000 0x7ff0000000000000 0xfffc000000000000>.
; A bitwise operation changes at most the sign of a NaN, and a computed NaN is one of those that the contract lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer, on llc@22.1.8 | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 4
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: movsd %xmm2, -8(%rsp)
; WRONG-NEXT{LITERAL}: fldl -8(%rsp)
; WRONG-NEXT{LITERAL}: retq
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define <3 x double> @f0(<3 x double> %x) {
  ret <3 x double> %x
}
