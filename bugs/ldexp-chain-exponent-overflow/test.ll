; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, ldexp(ldexp(x, 0x7fffffff), 0x7f000000) gives +0 instead of +inf for x = 1.0.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: call{{.*}}@llvm.ldexp.f32.i32{{.*}} -16777217{{$|[^0-9]}}

define float @f0(float %x) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 2147483647)
  %v4 = call float @llvm.ldexp.f32.i32(float %v2, i32 2130706432)
  ret float %v4
}

declare float @llvm.ldexp.f32.i32(float, i32)
