; RUN: llc -mtriple=armv7-linux-gnueabihf -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `minimumnum(y, x)` to code that gives `0x00000000`, which changes the sign of a zero.
; For x = 0x00000000, y = 0x80000001, the result must be 0x80000000 or 0x80000001, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=armv7-linux-gnueabihf) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,%function
; WRONG-NEXT{LITERAL}: .code 32
; WRONG-NEXT{LITERAL}: f0: @ @f0
; WRONG-NEXT{LITERAL}: .fnstart
; WRONG-NEXT{LITERAL}: @ %bb.0:
; WRONG-NEXT{LITERAL}: vcmp.f32 s1, s1
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: vcmp.f32 s0, s0
; WRONG-NEXT{LITERAL}: vmovvs.f32 s1, s0
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: vmov r0, s1
; WRONG-NEXT{LITERAL}: vmovvs.f32 s0, s1
; WRONG-NEXT{LITERAL}: add r0, r0, #-2147483648
; WRONG-NEXT{LITERAL}: vcmp.f32 s1, s0
; WRONG-NEXT{LITERAL}: clz r0, r0
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: vmovlt.f32 s0, s1
; WRONG-NEXT{LITERAL}: lsrs r0, r0, #5
; WRONG-NEXT{LITERAL}: mov r0, #0
; WRONG-NEXT{LITERAL}: vmov.f32 s2, s0
; WRONG-NEXT{LITERAL}: vcmp.f32 s0, #0
; WRONG-NEXT{LITERAL}: vmovne.f32 s2, s1
; WRONG-NEXT{LITERAL}: vmrs APSR_nzcv, fpscr
; WRONG-NEXT{LITERAL}: movweq r0, #1
; WRONG-NEXT{LITERAL}: cmp r0, #0
; WRONG-NEXT{LITERAL}: vmovne.f32 s0, s2
; WRONG-NEXT{LITERAL}: bx lr
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .fnend
; WRONG-NEXT{LITERAL}: @ -- End function

define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = call float @llvm.minimumnum.f32(float %y, float %x)
  ret float %v2
}

declare float @llvm.minimumnum.f32(float, float)
