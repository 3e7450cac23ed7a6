; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, crash on frexp(0.0) with <2 x bfloat>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x bfloat> @f0() {
  %v1.pair = call { <2 x bfloat>, <2 x i32> } @llvm.frexp.v2bf16.v2i32(<2 x bfloat> <bfloat 0.0, bfloat 0.0>)
  %v1 = extractvalue { <2 x bfloat>, <2 x i32> } %v1.pair, 0
  ret <2 x bfloat> %v1
}

declare { <2 x bfloat>, <2 x i32> } @llvm.frexp.v2bf16.v2i32(<2 x bfloat>)
