; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on canonicalize(x) with <8 x half>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <8 x half> @f0(<8 x half> %x) {
  %v1 = call <8 x half> @llvm.canonicalize.v8f16(<8 x half> %x)
  ret <8 x half> %v1
}

declare <8 x half> @llvm.canonicalize.v8f16(<8 x half>)
