; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|ieee)/"denormal-fp-math"="preserve-sign,ieee"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %t.ll | FileCheck %s

; AMDGPU, x / x gives -NaN instead of 1.0 for x = 1e-45 (with flushing, preserve-sign,ieee).
; fdiv gives the quotient, rounded to nearest even.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_div_scale_f32{{.*}}v{{[0-9]+}}{{.*}}vcc{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float %x) denormal_fpenv(preservesign|ieee) {
  %v1 = fdiv float %x, %x
  ret float %v1
}
