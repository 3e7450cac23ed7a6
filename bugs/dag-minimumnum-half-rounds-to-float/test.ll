; RUN: llc -mattr=+fullfp16 -mtriple=armv7a-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, memory blowup on minimumnum(x, x) with half.
; Found by Canonball, a fuzzer.

; CHECK: f0

define half @f0(half %x) {
  %v1 = call half @llvm.minimumnum.f16(half %x, half %x)
  ret half %v1
}

declare half @llvm.minimumnum.f16(half, half)
