; RUN: llc -mattr=+m,+a,+f,+d,+c -mattr=+v -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, hang on fptoui sat(x) with <2 x float>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x i1> @f0(<2 x float> %x) {
  %v1 = call <2 x i1> @llvm.fptoui.sat.v2i1.v2f32(<2 x float> %x)
  ret <2 x i1> %v1
}

declare <2 x i1> @llvm.fptoui.sat.v2i1.v2f32(<2 x float>)
