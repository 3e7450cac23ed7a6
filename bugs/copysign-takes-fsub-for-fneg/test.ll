; RUN: opt -passes=instsimplify -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instsimplify turns `copysign(x, fsub(-0.0, x))` into `fsub(-0.0, x)`, which flushes a subnormal that must be kept.
; For x = 0x00000001, the result must be 0x80000001, and is 0x80000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instsimplify) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fsub float -0.000000e+00, [[_X]]
; WRONG-NEXT: ret float [[_V2]]
; WRONG-NEXT: }

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fsub float -0.0, %x
  %v3 = call float @llvm.copysign.f32(float %x, float %v2)
  ret float %v3
}

declare float @llvm.copysign.f32(float, float)
