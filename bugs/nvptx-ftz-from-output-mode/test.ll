; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc turns `fadd(y, x)` into `fadd rn ftz(y, x)`, which changes the sign of a zero.
; For x = 0x80000001, y = 0x00000000, the result must be 0x80000000 or 0x80000001, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=nvptx64-nvidia-cuda) | model.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: // @f0
; WRONG-NEXT{LITERAL}: .visible .func (.param .b32 func_retval0) f0(
; WRONG-NEXT{LITERAL}: .param .b32 f0_param_0,
; WRONG-NEXT{LITERAL}: .param .b32 f0_param_1
; WRONG-NEXT{LITERAL}: )
; WRONG-NEXT{LITERAL}: {
; WRONG-NEXT{LITERAL}: .reg .b32 %r<4>;
; WRONG-EMPTY:
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: ld.param.b32 %r1, [f0_param_0];
; WRONG-NEXT{LITERAL}: ld.param.b32 %r2, [f0_param_1];
; WRONG-NEXT{LITERAL}: add.rn.ftz.f32 %r3, %r2, %r1;
; WRONG-NEXT{LITERAL}: st.param.b32 [func_retval0], %r3;
; WRONG-NEXT{LITERAL}: ret;
; WRONG-NEXT{LITERAL}: // -- End function

define float @f0(float %x, float %y) "denormal-fp-math"="preserve-sign,ieee" {
  %v2 = fadd float %y, %x
  ret float %v2
}
