; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, crash on maximum constrained(x, x) with float (with strictfp).
; Found by Canonball, a fuzzer.

; CHECK: f0

define float @f0(float %x) strictfp {
  %v1 = call float @llvm.experimental.constrained.maximum.f32(float %x, float %x, metadata !"fpexcept.ignore") strictfp
  ret float %v1
}

declare float @llvm.experimental.constrained.maximum.f32(float, float, metadata)
