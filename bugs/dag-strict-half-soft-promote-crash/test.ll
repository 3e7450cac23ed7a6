; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, crash on floor constrained(x) with bfloat (with strictfp).
; Found by Canonball, a fuzzer.

; CHECK: f0

define bfloat @f0(bfloat %x) strictfp {
  %v1 = call bfloat @llvm.experimental.constrained.floor.bf16(bfloat %x, metadata !"fpexcept.ignore") strictfp
  ret bfloat %v1
}

declare bfloat @llvm.experimental.constrained.floor.bf16(bfloat, metadata)
