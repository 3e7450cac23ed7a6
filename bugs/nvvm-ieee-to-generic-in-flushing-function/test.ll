; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(dynamic|preservesign)/"denormal-fp-math"="dynamic,preserve-sign"/' %s > %t.ll
; RUN: opt -passes=instcombine -mtriple=nvptx64-nvidia-cuda -S < %t.ll | FileCheck %s

; InstCombine for NVPTX, nvvm.floor.f(x) gives -0 instead of -1.0 for x = -1e-45 (with flushing, dynamic,preserve-sign).
; llvm.nvvm.floor.f rounds down to a whole number of the same sign.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.floor.f32

define float @f0(float %x) denormal_fpenv(dynamic|preservesign) {
  %v1 = call float @llvm.nvvm.floor.f(float %x)
  ret float %v1
}

declare float @llvm.nvvm.floor.f(float)
