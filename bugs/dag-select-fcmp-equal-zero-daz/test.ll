; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1030 < %t.ll | FileCheck %s

; AMDGPU, select(fcmp oeq(x, y), x, y) gives -0 instead of 1e-45 for x = 1e-45, y = -0 (with flushing, nsz).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: s_waitcnt{{.*}}vmcnt{{.*}}expcnt{{.*}}lgkmcnt

define float @f0(float %x, float %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oeq float %x, %y
  %v3 = select nsz i1 %v2, float %x, float %y
  ret float %v3
}
