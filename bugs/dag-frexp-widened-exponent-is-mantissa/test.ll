; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, frexp.exponent(x) gives -2147483648 instead of 0 in lane 1 for double x = -0.
; llvm.frexp gives the exponent for a significand in [0.5, 1), and 0 for a zero.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: unpcklps

define <2 x i32> @f0(<2 x double> %x) {
  %v1.pair = call { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double> %x)
  %v1 = extractvalue { <2 x double>, <2 x i32> } %v1.pair, 1
  ret <2 x i32> %v1
}

declare { <2 x double>, <2 x i32> } @llvm.frexp.v2f64.v2i32(<2 x double>)
