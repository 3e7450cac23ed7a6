; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc turns `frexp.exponent(x)` into `select(icmp ult(add(and(bitcast(x), 0x7fffffff), 0x80800000), 0x80800001), 0, add(add(lshr(select(icmp ult(and(bitcast(x), 0x7fffffff), 0x800000), and(bitcast(f…`, which changes the result.
; For x = 0x00000001, the result must be 0x00000000 or 0xffffff6c, and is 0xffffff69.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=nvptx64-nvidia-cuda) | model.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: // @f0
; WRONG-NEXT{LITERAL}: .visible .func (.param .b32 func_retval0) f0(
; WRONG-NEXT{LITERAL}: .param .b32 f0_param_0
; WRONG-NEXT{LITERAL}: )
; WRONG-NEXT{LITERAL}: {
; WRONG-NEXT{LITERAL}: .reg .pred %p<3>;
; WRONG-NEXT{LITERAL}: .reg .b32 %r<12>;
; WRONG-EMPTY:
; WRONG-NEXT{LITERAL}: // %bb.0:
; WRONG-NEXT{LITERAL}: ld.param.b32 %r1, [f0_param_0];
; WRONG-NEXT{LITERAL}: and.b32 %r2, %r1, 2147483647;
; WRONG-NEXT{LITERAL}: setp.lt.u32 %p1, %r2, 8388608;
; WRONG-NEXT{LITERAL}: mul.rn.ftz.f32 %r3, %r1, 0f4C000000;
; WRONG-NEXT{LITERAL}: and.b32 %r4, %r3, 2139095040;
; WRONG-NEXT{LITERAL}: selp.b32 %r5, %r4, %r2, %p1;
; WRONG-NEXT{LITERAL}: shr.u32 %r6, %r5, 23;
; WRONG-NEXT{LITERAL}: selp.b32 %r7, -25, 0, %p1;
; WRONG-NEXT{LITERAL}: add.s32 %r8, %r6, %r7;
; WRONG-NEXT{LITERAL}: add.s32 %r9, %r8, -126;
; WRONG-NEXT{LITERAL}: add.s32 %r10, %r2, -2139095040;
; WRONG-NEXT{LITERAL}: setp.lt.u32 %p2, %r10, -2139095039;
; WRONG-NEXT{LITERAL}: selp.b32 %r11, 0, %r9, %p2;
; WRONG-NEXT{LITERAL}: st.param.b32 [func_retval0], %r11;
; WRONG-NEXT{LITERAL}: ret;
; WRONG-NEXT{LITERAL}: // -- End function

define i32 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1.pair = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %v1 = extractvalue { float, i32 } %v1.pair, 1
  ret i32 %v1
}

declare { float, i32 } @llvm.frexp.f32.i32(float)
