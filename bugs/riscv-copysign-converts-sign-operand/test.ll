; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; llc compiles `fptrunc(copysign(x, y))` to code that gives `0x7f800000`, which changes the result.
; For x = 0x7ff0000000000000, y = 0xfff4000000000000, the result must be 0xff800000, and is 0x7f800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on llc@22.1.8(-mtriple=riscv64-linux-gnu) | cpu.

; CHECK: f0
; WRONG: Begin function f0
; WRONG-NEXT{LITERAL}: .p2align 1
; WRONG-NEXT{LITERAL}: .type f0,@function
; WRONG-NEXT{LITERAL}: f0: # @f0
; WRONG-NEXT{LITERAL}: .cfi_startproc
; WRONG-NEXT{LITERAL}: # %bb.0:
; WRONG-NEXT{LITERAL}: fcvt.s.d fa5, fa0
; WRONG-NEXT{LITERAL}: fcvt.s.d fa4, fa1
; WRONG-NEXT{LITERAL}: fsgnj.s fa0, fa5, fa4
; WRONG-NEXT{LITERAL}: ret
; WRONG-NEXT{LITERAL}: .Lfunc_end0:
; WRONG-NEXT{LITERAL}: .size f0, .Lfunc_end0-f0
; WRONG-NEXT{LITERAL}: .cfi_endproc
; WRONG-NEXT{LITERAL}: # -- End function

define float @f0(double %x, double %y) {
  %v2 = call double @llvm.copysign.f64(double %x, double %y)
  %v3 = fptrunc double %v2 to float
  ret float %v3
}

declare double @llvm.copysign.f64(double, double)
