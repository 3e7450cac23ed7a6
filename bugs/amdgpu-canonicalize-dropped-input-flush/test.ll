; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(dynamic|preservesign)/"denormal-fp-math"="dynamic,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %t.ll | FileCheck %s

; AMDGPU, canonicalize(x) gives 1e-45 instead of +0 for x = 1e-45 (with flushing, dynamic,preserve-sign, nnan).
; If the denormal mode treats subnormal inputs as zero, llvm.canonicalize must flush them, and it may not be removed if the bits of its result are examined (LangRef, llvm.canonicalize and denormal-fp-math).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK: v_max_f32

define float @f0(float %x) denormal_fpenv(dynamic|preservesign) {
  %v1 = call nnan float @llvm.canonicalize.f32(float %x)
  ret float %v1
}

declare float @llvm.canonicalize.f32(float)
