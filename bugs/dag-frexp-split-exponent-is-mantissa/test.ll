; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, crash on sitofp(frexp.exponent(x)) with <2 x half>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x half> @f0(<2 x half> %x) {
  %v1.pair = call { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half> %x)
  %v1 = extractvalue { <2 x half>, <2 x i32> } %v1.pair, 1
  %v2 = sitofp <2 x i32> %v1 to <2 x half>
  ret <2 x half> %v2
}

declare { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half>)
