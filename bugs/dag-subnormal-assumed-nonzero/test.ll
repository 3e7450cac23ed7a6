; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %t.ll | FileCheck %s

; X86, maximum(x, 1e-45) gives -0 instead of +0 for x = -0 (with flushing).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: cmpunordss

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.maximum.f32(float %x, float 0x36A0000000000000)
  ret float %v2
}

declare float @llvm.maximum.f32(float, float)
