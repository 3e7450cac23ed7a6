; RUN: llc -mattr=+avx512f -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on frexp.exponent(x) with <2 x half>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x i32> @f0(<2 x half> %x) {
  %v1.pair = call { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half> %x)
  %v1 = extractvalue { <2 x half>, <2 x i32> } %v1.pair, 1
  ret <2 x i32> %v1
}

declare { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half>)
