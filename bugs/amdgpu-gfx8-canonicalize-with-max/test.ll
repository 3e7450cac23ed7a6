; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(ieee|preservesign)/"denormal-fp-math"="ieee,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %t.ll | FileCheck %s

; AMDGPU, canonicalize(x) gives 5.9604645e-8 instead of +0 for half x = 5.9604645e-8 (with flushing, ieee,preserve-sign).
; If the denormal mode treats subnormal inputs as zero, llvm.canonicalize must flush them, and it may not be removed if the bits of its result are examined (LangRef, llvm.canonicalize and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_max_f16

define half @f0(half %x) denormal_fpenv(ieee|preservesign) {
  %v1 = call half @llvm.canonicalize.f16(half %x)
  ret half %v1
}

declare half @llvm.canonicalize.f16(half)
