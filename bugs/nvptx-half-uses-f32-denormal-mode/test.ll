; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(float: preservesign|preservesign)/"denormal-fp-math-f32"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %t.ll | FileCheck %s

; NVPTX, x + x gives +0 instead of 1.1920929e-7 for half x = 5.9604645e-8.
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: add.rn.ftz.f16

define half @f0(half %x) denormal_fpenv(float: preservesign|preservesign) {
  %v1 = fadd half %x, %x
  ret half %v1
}
