; RUN: llc -mattr=+m,+a,+f,+d,+c -mattr=+v -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, crash on ldexp(x, y) with <2 x bfloat>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x bfloat> @f0(<2 x bfloat> %x, <2 x i32> %y) {
  %v2 = call <2 x bfloat> @llvm.ldexp.v2bf16.v2i32(<2 x bfloat> %x, <2 x i32> %y)
  ret <2 x bfloat> %v2
}

declare <2 x bfloat> @llvm.ldexp.v2bf16.v2i32(<2 x bfloat>, <2 x i32>)
