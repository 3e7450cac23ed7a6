; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `frexp.exponent(x)` to code that gives `<0x00000000 0x80000000>`, which changes the result.
; For x = <0x8000000000000000 0x8000000000000000>, the result must be 0x00000000, and is <0x00000000 0x80000000>.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8 | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 4
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: subq $56, %rsp
; WRONG-NEXT{LITERAL}: .cfi_def_cfa_offset 64
; WRONG-NEXT{LITERAL}: movaps %xmm0, 16(%rsp) # 16-byte Spill
; WRONG-NEXT{LITERAL}: leaq 12(%rsp), %rdi
; WRONG-NEXT{LITERAL}: callq frexp@PLT
; WRONG-NEXT{LITERAL}: movaps %xmm0, 32(%rsp) # 16-byte Spill
; WRONG-NEXT{LITERAL}: movaps 16(%rsp), %xmm0 # 16-byte Reload
; WRONG-NEXT{LITERAL}: movhlps %xmm0, %xmm0 # xmm0 = xmm0[1,1]
; WRONG-NEXT{LITERAL}: leaq 8(%rsp), %rdi
; WRONG-NEXT{LITERAL}: callq frexp@PLT
; WRONG-NEXT{LITERAL}: movaps 32(%rsp), %xmm1 # 16-byte Reload
; WRONG-NEXT{LITERAL}: movlhps %xmm0, %xmm1 # xmm1 = xmm1[0],xmm0[0]
; WRONG-NEXT{LITERAL}: movaps %xmm1, %xmm0
; WRONG-NEXT{LITERAL}: addq $56, %rsp
; WRONG-NEXT{LITERAL}: .cfi_def_cfa_offset 8
; WRONG-NEXT{LITERAL}: retq
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define <2 x i32> @f0(<2 x double> %x) {
  %v1.pair = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %x)
  %v1 = extractvalue { <2 x double>, <2 x i32> } %v1.pair, 1
  ret <2 x i32> %v1
}

declare { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double>)
