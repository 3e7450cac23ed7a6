; RUN: llc -mattr=+fp-armv8 -mtriple=armv7-linux-gnueabihf -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `fptoui sat(x)` to code that gives `0xffff`, which changes the result.
; For x = 0x7fa00000, the result must be 0x0000, and is 0xffff.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mattr=+fp-armv8 -mtriple=armv7-linux-gnueabihf) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,%function
; WRONG-NEXT{LITERAL}: .code 32
; WRONG-NEXT{LITERAL}: f0: @ @f0
; WRONG-NEXT{LITERAL}: .fnstart
; WRONG-NEXT{LITERAL}: @ %bb.0:
; WRONG-NEXT{LITERAL}: vldr s2, .LCPI0_0
; WRONG-NEXT{LITERAL}: vldr s4, .LCPI0_1
; WRONG-NEXT{LITERAL}: vmaxnm.f32 s0, s0, s2
; WRONG-NEXT{LITERAL}: vminnm.f32 s0, s0, s4
; WRONG-NEXT{LITERAL}: vcvt.u32.f32 s0, s0
; WRONG-NEXT{LITERAL}: vmov r0, s0
; WRONG-NEXT{LITERAL}: bx lr
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: @ %bb.1:
; WRONG-NEXT{LITERAL}: .LCPI0_0:
; WRONG-NEXT{LITERAL}: .long 0x00000000 @ float 0
; WRONG-NEXT{LITERAL}: .LCPI0_1:
; WRONG-NEXT{LITERAL}: .long 0x477fff00 @ float 65535
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .fnend
; WRONG-NEXT{LITERAL}: @ -- End function

define i16 @f0(float %x) {
  %v1 = call i16 @llvm.fptoui.sat.i16.f32(float %x)
  ret i16 %v1
}

declare i16 @llvm.fptoui.sat.i16.f32(float)
