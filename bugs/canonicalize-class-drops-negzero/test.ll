; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | opt -o %t || sed 's/denormal_fpenv(positivezero|positivezero)/"denormal-fp-math"="positive-zero,positive-zero"/' %s > %t.ll
; RUN: opt -passes=instcombine -S < %t.ll | FileCheck %s

; InstCombine, is.fpclass(canonicalize(x), 0x20) gives false instead of true for x = -0 (with flushing, positive-zero).
; llvm.canonicalize quiets a signalling NaN, flushes a subnormal if the denormal mode does, and keeps any other number, even -0.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}false

define i1 @f0(float %x) denormal_fpenv(positivezero|positivezero) {
  %v1 = call float @llvm.canonicalize.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 32)
  ret i1 %v2
}

declare float @llvm.canonicalize.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
