; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc turns `fadd(x, x)` into `fadd rn ftz(x, x)`, which flushes a subnormal that must be kept.
; For x = 0x0001, the result must be 0x0002, and is 0x0000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=nvptx64-nvidia-cuda) | model.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: // @f0
; WRONG-NEXT{LITERAL}: .visible .func (.param .align 2 .b8 func_retval0[2]) f0(
; WRONG-NEXT{LITERAL}: .param .align 2 .b8 f0_param_0[2]
; WRONG-NEXT{LITERAL}: )
; WRONG-NEXT{LITERAL}: {
; WRONG-NEXT{LITERAL}: .reg .b16 %rs<3>;
; WRONG-EMPTY:
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: ld.param.b16 %rs1, [f0_param_0];
; WRONG-NEXT{LITERAL}: add.rn.ftz.f16 %rs2, %rs1, %rs1;
; WRONG-NEXT{LITERAL}: st.param.b16 [func_retval0], %rs2;
; WRONG-NEXT{LITERAL}: ret;
; WRONG-NEXT{LITERAL}: // -- End function

define half @f0(half %x) "denormal-fp-math-f32"="preserve-sign,preserve-sign" {
  %v1 = fadd half %x, %x
  ret half %v1
}
