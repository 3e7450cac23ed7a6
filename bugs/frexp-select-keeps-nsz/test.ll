; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, frexp(select(y, x, 0.0)) can give -0 instead of +0 in lane 0 for x = <1e-45, +0>, y = <true, false> (with flushing, nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: select{{.*}}nsz{{.*}}%mantissa{{.*}}zeroinitializer

define <2 x float> @f0(<2 x float> %x, <2 x i1> %y) denormal_fpenv(preservesign|preservesign) {
  %v3 = select nsz <2 x i1> %y, <2 x float> %x, <2 x float> <float 0.0, float 0.0>
  %v4.pair = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %v3)
  %v4 = extractvalue { <2 x float>, <2 x i32> } %v4.pair, 0
  ret <2 x float> %v4
}

declare { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float>)
