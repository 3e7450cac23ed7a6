; RUN: opt '-passes=instcombine<no-verify-fixpoint>' -mtriple=nvptx64-nvidia-cuda -S %s -o %t
; RUN: FileCheck %s --input-file=%t
; RUN: not FileCheck %s --input-file=%t --check-prefix=WRONG

; instcombine turns `minnum nvvm ftz(x, x)` into `x`, which erases a required flush.
; For x = 0x00000001, the result must be 0x00000000, and is 0x00000001.
; This operation must give a zero in place of a subnormal (PTX ISA, 9.7.3; LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine -mtriple=nvptx64-nvidia-cuda) | model.

; CHECK: f0
; WRONG: define float @f0(float [[_X:%[^ ,)]+]]
; WRONG-NEXT: ret float [[_X]]
; WRONG-NEXT: }

define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call float @llvm.nvvm.fmin.ftz.f(float %x, float %x)
  ret float %v1
}

declare float @llvm.nvvm.fmin.ftz.f(float, float)
