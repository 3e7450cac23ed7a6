; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|ieee)/"denormal-fp-math"="preserve-sign,ieee"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %t.ll | FileCheck %s

; AMDGPU, crash on minnum(x, <-3.0517578e-5 sNaN(0x7c01)>) with <2 x half> (with flushing, preserve-sign,ieee).
; Found by Canonball, a fuzzer.

; CHECK: f0

define <2 x half> @f0(<2 x half> %x) denormal_fpenv(preservesign|ieee) {
  %v2 = call <2 x half> @llvm.minnum.v2f16(<2 x half> %x, <2 x half> <half 0xH8200, half 0xH7C01>)
  ret <2 x half> %v2
}

declare <2 x half> @llvm.minnum.v2f16(<2 x half>, <2 x half>)
