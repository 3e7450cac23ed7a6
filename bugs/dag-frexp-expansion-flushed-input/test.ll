; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %t.ll | FileCheck %s

; NVPTX, frexp.exponent(x) gives -151 instead of 0 for x = 1e-45 (with flushing).
; llvm.frexp gives the exponent for a significand in [0.5, 1), and 0 for a zero.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: mul.rn.ftz.f32

define i32 @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1.pair = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %v1 = extractvalue { float, i32 } %v1.pair, 1
  ret i32 %v1
}

declare { float, i32 } @llvm.frexp.f32.i32(float)
