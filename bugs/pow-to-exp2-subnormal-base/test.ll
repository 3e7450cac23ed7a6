; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, pow(3.0517578e-5, x) gives 32768.0 instead of +inf in lane 0 for half x = -1.0 (with flushing).
; llvm.pow gives the function's value as a C library would, and exactly what C's Annex F says at a zero, an infinity or a NaN.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}{{0xHCB80|-1\.500000e\+01}}

define <2 x half> @f0(<2 x half> %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call <2 x half> @llvm.pow.v2f16(<2 x half> <half 0xH0200, half 0xH0200>, <2 x half> %x)
  ret <2 x half> %v2
}

declare <2 x half> @llvm.pow.v2f16(<2 x half>, <2 x half>)
