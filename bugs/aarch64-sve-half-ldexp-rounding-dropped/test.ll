; RUN: llc -mattr=+sve -mtriple=aarch64-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `fpext(ldexp(x, y))` to code that gives `0xc8000000`, which changes the result.
; For x = 0x8400, y = 0x0000001f, the result must be 0xff800000, and is 0xc8000000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mattr=+sve -mtriple=aarch64-linux-gnu) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: // @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: fcvt s0, h0
; WRONG-NEXT{LITERAL}: fmov s1, w0
; WRONG-NEXT{LITERAL}: ptrue p0.s
; WRONG-NEXT{LITERAL}: fscale z0.s, p0/m, z0.s, z1.s
; WRONG-NEXT{LITERAL}: // kill: def $s0 killed $s0 killed $z0
; WRONG-NEXT{LITERAL}: ret
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: // -- End function

define float @f0(half %x, i32 %y) {
  %v2 = call half @llvm.ldexp.f16.i32(half %x, i32 %y)
  %v3 = fpext half %v2 to float
  ret float %v3
}

declare half @llvm.ldexp.f16.i32(half, i32)
