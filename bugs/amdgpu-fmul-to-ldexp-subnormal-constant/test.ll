; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 < %t.ll | FileCheck %s

; AMDGPU, x * 5e-324 gives +inf instead of NaN for double x = +inf (with flushing).
; fmul gives the product, rounded to nearest even, and a NaN for zero times infinity.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_ldexp_f64{{.*}}v{{.*}}v{{.*}}s{{[0-9]+}}

define double @f0(double %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fmul double %x, 0x0000000000000001
  ret double %v2
}
