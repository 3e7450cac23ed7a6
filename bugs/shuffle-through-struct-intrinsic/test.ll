; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, crash on frexp.exponent(shufflevector(x, x)) with <3 x float>.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define

define <3 x i32> @f0(<3 x float> %x) {
  %v1 = shufflevector <3 x float> %x, <3 x float> %x, <3 x i32> <i32 4, i32 1, i32 0>
  %v2.pair = call { <3 x float>, <3 x i32> } @llvm.frexp.v3f32.v3i32(<3 x float> %v1)
  %v2 = extractvalue { <3 x float>, <3 x i32> } %v2.pair, 1
  ret <3 x i32> %v2
}

declare { <3 x float>, <3 x i32> } @llvm.frexp.v3f32.v3i32(<3 x float>)
