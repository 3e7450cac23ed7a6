; RUN: llc -mattr=+vfp4 -mtriple=armv7-linux-gnueabihf -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `fneg(fma(x, x, x))` to code that gives `0x00000000`, which changes the sign of a zero.
; For x = 0x80000000, the result must be 0x80000000, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mattr=+vfp4 -mtriple=armv7-linux-gnueabihf) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 2
; WRONG-NEXT{LITERAL}: .type f0,%function
; WRONG-NEXT{LITERAL}: .code 32
; WRONG-NEXT{LITERAL}: f0: @ @f0
; WRONG-NEXT{LITERAL}: .fnstart
; WRONG-NEXT{LITERAL}: @ %bb.0:
; WRONG-NEXT{LITERAL}: vfnma.f32 s0, s0, s0
; WRONG-NEXT{LITERAL}: bx lr
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .fnend
; WRONG-NEXT{LITERAL}: @ -- End function

define float @f0(float %x) {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = fneg float %v1
  ret float %v2
}

declare float @llvm.fma.f32(float, float, float)
