; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `fabs(fpext(x))` into `fpext(fabs(x))`, which changes the bits of a NaN.
; For x = 0x7fc00000, the result must be 0x7ff8000000000000, and is 0xfff8000000000000.
; A bitwise operation changes at most the sign of a NaN, and a computed NaN is one of those that the contract lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

; CHECK: f0
; WRONG: define double @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: [[_1:%[^ ,)]+]] = call float @llvm.fabs.f32(float [[_X]])
; WRONG-NEXT: [[_V2:%[^ ,)]+]] = fpext float [[_1]] to double
; WRONG-NEXT: ret double [[_V2]]
; WRONG-NEXT: }

define double @f0(float %x) {
  %v1 = fpext float %x to double
  %v2 = call double @llvm.fabs.f64(double %v1)
  ret double %v2
}

declare double @llvm.fabs.f64(double)
