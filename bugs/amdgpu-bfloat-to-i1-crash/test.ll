; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %s | FileCheck %s

; AMDGPU, crash on fptoui(x) with bfloat.
; Found by Canonball, a fuzzer.

; CHECK: f0

define i1 @f0(bfloat %x) {
  %v1 = fptoui bfloat %x to i1
  ret i1 %v1
}
