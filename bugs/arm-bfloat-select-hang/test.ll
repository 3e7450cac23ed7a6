; RUN: llc -O2 -mattr=+fullfp16 -mtriple=armv7a-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, memory blowup on copysign(sqrt(x), sqrt(x)) with bfloat.
; Found by Canonball, a fuzzer.

; CHECK: f0

define bfloat @f0(bfloat %x) {
  %v1 = call bfloat @llvm.sqrt.bf16(bfloat %x)
  %v2 = call bfloat @llvm.copysign.bf16(bfloat %v1, bfloat %v1)
  ret bfloat %v2
}

declare bfloat @llvm.copysign.bf16(bfloat, bfloat)
declare bfloat @llvm.sqrt.bf16(bfloat)
