; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -mtriple=amdgcn-amd-amdhsa -S < %t.ll | FileCheck %s

; InstCombine for AMDGPU, amdgcn.fma.legacy(x, 1e-45, -0.0) gives NaN instead of +0 for x = +inf (with flushing).
; llvm.amdgcn.fma.legacy gives a * b + c with one rounding, but the product is zero if either factor is, whatever the other.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fmul{{.*}}{{0x36A0000000000000|1\.401300e-45}}

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v3 = call float @llvm.amdgcn.fma.legacy(float %x, float 0x36A0000000000000, float -0.0)
  ret float %v3
}

declare float @llvm.amdgcn.fma.legacy(float, float, float)
