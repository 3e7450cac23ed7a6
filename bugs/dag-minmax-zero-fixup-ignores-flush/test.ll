; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=armv7-linux-gnueabihf -relocation-model=pic < %t.ll | FileCheck %s

; ARM, minimumnum(y, x) gives +0 instead of -0 for x = +0, y = -1e-45 (with flushing).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: vcmp.f32{{.*}}s{{[0-9]+}}{{.*}}s{{[0-9]+}}

define float @f0(float %x, float %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minimumnum.f32(float %y, float %x)
  ret float %v2
}

declare float @llvm.minimumnum.f32(float, float)
