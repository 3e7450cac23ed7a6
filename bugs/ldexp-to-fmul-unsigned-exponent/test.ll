; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `ldexp(x, 0xff)` into `fmul(x, 5.78960446186581e76)`, which changes the result.
; For x = 0x3ff0000000000000, the result must be 0x3fe0000000000000, and is 0x4fe0000000000000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define double @f0(double [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fmul double [[_X]], 0x4FE0000000000000
; WRONG-NEXT: ret double [[_V2]]
; WRONG-NEXT: }

define double @f0(double %x) {
  %v2 = call double @llvm.ldexp.f64.i8(double %x, i8 -1)
  ret double %v2
}

declare double @llvm.ldexp.f64.i8(double, i8)
