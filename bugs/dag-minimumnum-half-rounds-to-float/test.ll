; RUN: llc -mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t

; llc does not finish on `minimumnum(x, x)`.
; Found by Canonball, a fuzzer, on llc@22.1.8(-mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf) | cpu.

; CHECK: f0

define half @f0(half %x) {
  %v1 = call half @llvm.minimumnum.f16(half %x, half %x)
  ret half %v1
}

declare half @llvm.minimumnum.f16(half, half)
