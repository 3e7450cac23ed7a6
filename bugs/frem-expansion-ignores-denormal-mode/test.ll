; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(dynamic|dynamic)/"denormal-fp-math"="dynamic,dynamic"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %t.ll | FileCheck %s

; AMDGPU, frem(x, 5.9604645e-8) gives 5.9604645e-8 instead of +0 for half x = 5.9604645e-8 (with dynamic).
; frem gives the exact remainder, with the dividend's sign even if it is zero.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_cvt_f32_f16{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define half @f0(half %x) denormal_fpenv(dynamic|dynamic) {
  %v2 = frem half %x, 0xH0001
  ret half %v2
}
