; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `select(fcmp ogt(x, y), y, x)` to code that gives `0x80000000`, which flushes a subnormal that must be kept.
; For x = 0x80000001, y = 0x00000000, the result must be 0x80000001, and is 0x80000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on llc@22.1.8 | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 4
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: minss %xmm0, %xmm1
; WRONG-NEXT{LITERAL}: movaps %xmm1, %xmm0
; WRONG-NEXT{LITERAL}: retq
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp ogt float %x, %y
  %v3 = select i1 %v2, float %y, float %x
  ret float %v3
}
