; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %t.ll | FileCheck %s

; NVPTX, -x gives -0 instead of -1e-45 for x = 1e-45 (with flushing).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: neg.ftz.f32

define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fneg float %x
  ret float %v1
}
