; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, -(x / 0.0) gives +inf instead of -inf for x = 1.0 (with nnan, nsz).
; fdiv gives the quotient, rounded to nearest even.
; fneg flips the sign bit and no other, even of a NaN or a subnormal.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.copysign.f32{{.*}}{{0x7FF0000000000000|\+inf}}
; CHECK-NOT: fdiv{{.*}}nsz{{.*}} -0.000000e+00

define float @f0(float %x) {
  %v2 = fdiv float %x, 0.0
  %v3 = fneg nnan nsz float %v2
  ret float %v3
}
