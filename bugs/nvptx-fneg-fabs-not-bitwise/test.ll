; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc turns `fneg(x)` into `fneg ftz(x)`, which flushes a subnormal that must be kept.
; For x = 0x00000001, the result must be 0x80000001, and is 0x80000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=nvptx64-nvidia-cuda) | model.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: // @f0
; WRONG-NEXT{LITERAL}: .visible .func (.param .b32 func_retval0) f0(
; WRONG-NEXT{LITERAL}: .param .b32 f0_param_0
; WRONG-NEXT{LITERAL}: )
; WRONG-NEXT{LITERAL}: {
; WRONG-NEXT{LITERAL}: .reg .b32 %r<3>;
; WRONG-EMPTY:
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: ld.param.b32 %r1, [f0_param_0];
; WRONG-NEXT{LITERAL}: neg.ftz.f32 %r2, %r1;
; WRONG-NEXT{LITERAL}: st.param.b32 [func_retval0], %r2;
; WRONG-NEXT{LITERAL}: ret;
; WRONG-NEXT{LITERAL}: // -- End function

define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fneg float %x
  ret float %v1
}
