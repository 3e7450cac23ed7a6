; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `select nsz(fcmp oge(x, -0.0), x, 0.0)` into `select(fcmp ogt(x, 0.0), x, 0.0)`, which flushes a subnormal that must be kept.
; For x = 0x00000001, the result must be 0x00000001, and is 0x00000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = fcmp ogt float [[_X]], 0.000000e+00
; WRONG-NEXT: [[_V41:%[^ ,)]+]] = select i1 [[_1]], float [[_X]], float 0.000000e+00
; WRONG-NEXT: ret float [[_V41]]
; WRONG-NEXT: }

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oge float %x, -0.0
  %v4 = select nsz i1 %v2, float %x, float 0.0
  ret float %v4
}
