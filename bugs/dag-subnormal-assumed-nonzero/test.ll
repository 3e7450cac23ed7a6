; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `maximum(x, 1e-45)` to code that gives `0x80000000`, which changes the sign of a zero.
; For x = 0x80000000, the result must be 0x00000000 or 0x00000001, and is 0x80000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on llc@22.1.8 | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .LCPI0_0:
; WRONG-NEXT{LITERAL}: .long 0x00000001 # float 1.40129846E-45
; WRONG-NEXT{LITERAL}: .text
; WRONG-NEXT{LITERAL}: .globl f0
; WRONG-NEXT{LITERAL}: .p2align 4
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: movss .LCPI0_0(%rip), %xmm1 # xmm1 = [1.40129846E-45,0.0E+0,0.0E+0,0.0E+0]
; WRONG-NEXT{LITERAL}: maxss %xmm0, %xmm1
; WRONG-NEXT{LITERAL}: movaps %xmm1, %xmm0
; WRONG-NEXT{LITERAL}: retq
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = call float @llvm.maximum.f32(float %x, float 0x36A0000000000000)
  ret float %v2
}

declare float @llvm.maximum.f32(float, float)
