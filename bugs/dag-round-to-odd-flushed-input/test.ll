; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(ieee|dynamic)/"denormal-fp-math"="ieee,dynamic"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %t.ll | FileCheck %s

; AMDGPU, fptrunc(x) gives 9.1835e-41 instead of +0 for double x = 4.591774807899561e-41 (with ieee,dynamic).
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_cvt_f32_f64{{.*}}v{{[0-9]+}}{{.*}}v

define bfloat @f0(double %x) denormal_fpenv(ieee|dynamic) {
  %v1 = fptrunc double %x to bfloat
  ret bfloat %v1
}
