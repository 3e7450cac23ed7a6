; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=scalarizer -S < %t.ll | FileCheck %s

; scalarizer, <inf -1.1754942e-38> / <-inf 50.68597> gives -2.31918e-40 instead of -0 in lane 1 (with flushing).
; This operation must give a zero in place of a subnormal (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}{{0x7FF8000000000000|\+qnan}}{{.*}}{{0xB7B433F000000000|-2\.319180e-40}}

define <2 x float> @f0() denormal_fpenv(preservesign|preservesign) {
  %v2 = fdiv <2 x float> <float 0x7FF0000000000000, float 0xB80FFFFFC0000000>, <float 0xFFF0000000000000, float 0x404957CDE0000000>
  ret <2 x float> %v2
}
