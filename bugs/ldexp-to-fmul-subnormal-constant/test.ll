; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, ldexp(x, -22) gives NaN instead of +inf for half x = +inf (with flushing).
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}{{0xH0004|2\.384190e-07}}

define half @f0(half %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call half @llvm.ldexp.f16.i32(half %x, i32 -22)
  ret half %v2
}

declare half @llvm.ldexp.f16.i32(half, i32)
