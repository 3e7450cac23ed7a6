; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, fcmp oge(fptrunc(x), 3.3895314e38) gives false instead of true for x = 3.4028235e38.
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; fcmp oge is true exactly when its operands compare as equal or greater, where a NaN is unordered and -0 equals +0.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: fcmp{{.*}}oeq{{.*}}{{0x7FF0000000000000|\+inf}}

define i1 @f0(float %x) {
  %v1 = fptrunc float %x to bfloat
  %v3 = fcmp oge bfloat %v1, 0xR7F7F
  ret i1 %v3
}
