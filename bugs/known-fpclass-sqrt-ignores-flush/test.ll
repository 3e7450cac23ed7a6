; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, sqrt(-1e-45) * x gives poison instead of -0 for x = +0 (with flushing, nnan).
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}poison

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.sqrt.f32(float 0xB6A0000000000000)
  %v3 = fmul nnan float %v2, %x
  ret float %v3
}

declare float @llvm.sqrt.f32(float)
