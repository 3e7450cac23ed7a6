; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on tanh constrained(x) with half (with strictfp).
; Found by Canonball, a fuzzer.

; CHECK: f0

define half @f0(half %x) strictfp {
  %v1 = call half @llvm.experimental.constrained.tanh.f16(half %x, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret half %v1
}

declare half @llvm.experimental.constrained.tanh.f16(half, metadata, metadata)
