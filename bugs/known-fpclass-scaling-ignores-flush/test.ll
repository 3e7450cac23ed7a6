; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, fma(x, 1e-45, 1e-45) * x gives +inf instead of NaN for x = +inf (with flushing).
; llvm.fma gives a * b + c from the exact product, rounded to nearest even.
; fmul gives the product, rounded to nearest even, and a NaN for zero times infinity.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}{{0x7FF0000000000000|\+inf}}

define float @f0(float nofpclass(nan zero sub norm ninf) %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.fma.f32(float %x, float 0x36A0000000000000, float 0x36A0000000000000)
  %v3 = fmul float %v2, %x
  ret float %v3
}

declare float @llvm.fma.f32(float, float, float)
