; RUN: llc -mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `minimumnum(y, minnum(x, 0.0))` to code that gives `0x7fe00000`, which changes the result.
; For x = 0x7fa00000, y = 0xff800000, the result must be 0xff800000, and is 0x7fe00000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,%function
; WRONG-NEXT{LITERAL}: .code 32
; WRONG-NEXT{LITERAL}: f0: @ @f0
; WRONG-NEXT{LITERAL}: .fnstart
; WRONG-NEXT{LITERAL}: @ %bb.0:
; WRONG-NEXT{LITERAL}: vcmp.f32 s1, s1
; WRONG-NEXT{LITERAL}: vldr s2, .LCPI0_0
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: mov r1, #0
; WRONG-NEXT{LITERAL}: vminnm.f32 s0, s0, s2
; WRONG-NEXT{LITERAL}: vselvs.f32 s2, s0, s1
; WRONG-NEXT{LITERAL}: vmov r0, s2
; WRONG-NEXT{LITERAL}: vcmp.f32 s0, s2
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: add r0, r0, #-2147483648
; WRONG-NEXT{LITERAL}: clz r0, r0
; WRONG-NEXT{LITERAL}: vselgt.f32 s0, s2, s0
; WRONG-NEXT{LITERAL}: lsr r0, r0, #5
; WRONG-NEXT{LITERAL}: cmp r0, #0
; WRONG-NEXT{LITERAL}: vcmp.f32 s0, #0
; WRONG-NEXT{LITERAL}: vseleq.f32 s2, s0, s2
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: movweq r1, #1
; WRONG-NEXT{LITERAL}: cmp r1, #0
; WRONG-NEXT{LITERAL}: vseleq.f32 s0, s0, s2
; WRONG-NEXT{LITERAL}: bx lr
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: @ %bb.1:
; WRONG-NEXT{LITERAL}: .LCPI0_0:
; WRONG-NEXT{LITERAL}: .long 0x00000000 @ float 0
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .fnend
; WRONG-NEXT{LITERAL}: @ -- End function

define float @f0(float %x, float %y) {
  %v3 = call float @llvm.minnum.f32(float %x, float 0.0)
  %v4 = call float @llvm.minimumnum.f32(float %y, float %v3)
  ret float %v4
}

declare float @llvm.minimumnum.f32(float, float)
declare float @llvm.minnum.f32(float, float)
