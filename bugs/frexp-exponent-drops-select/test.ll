; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, frexp.exponent(select(fcmp ult(x, inf), x, 0.0)) can give -1 instead of 0 for x = +inf.
; fcmp ult is true exactly when its operands compare as less or unordered, where a NaN is unordered and -0 equals +0.
; select gives the operand that its condition picks, unchanged.
; llvm.frexp gives the exponent for a significand in [0.5, 1), and 0 for a zero.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.frexp.f32.i32{{.*}}%x

define i32 @f0(float %x) {
  %v2 = fcmp ult float %x, 0x7FF0000000000000
  %v4 = select i1 %v2, float %x, float 0.0
  %v5.pair = call { float, i32 } @llvm.frexp.f32.i32(float %v4)
  %v5 = extractvalue { float, i32 } %v5.pair, 1
  ret i32 %v5
}

declare { float, i32 } @llvm.frexp.f32.i32(float)
