; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -mtriple=nvptx64-nvidia-cuda -S < %t.ll | FileCheck %s

; InstCombine for NVPTX, nvvm.fmin.ftz.f(x, x) gives 1e-45 instead of +0 for x = 1e-45 (with flushing).
; This operation must give a zero in place of a subnormal (PTX ISA, 9.7.3; LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%x

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = call float @llvm.nvvm.fmin.ftz.f(float %x, float %x)
  ret float %v1
}

declare float @llvm.nvvm.fmin.ftz.f(float, float)
