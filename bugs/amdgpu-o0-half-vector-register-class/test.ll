; RUN: llc -O0 -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, new error on x / x with <4 x half>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <4 x half> @f0(<4 x half> nofpclass(psub) %x) {
  %v1 = fdiv <4 x half> %x, %x
  ret <4 x half> %v1
}
