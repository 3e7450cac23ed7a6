; For trunk alone, drop the next two lines, and read %s in place of %t.ll.
; RUN: cp %s %t.ll
; RUN: echo 'declare void @f() denormal_fpenv(ieee)' | llc -o %t || sed 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' %s > %t.ll
; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %t.ll | FileCheck %s

; X86, is.fpclass(1e-45, 0x30c) gives true instead of false (with flushing).
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: movb{{.*}}$1{{$|[^0-9]}}

define i1 @f0() denormal_fpenv(preservesign|preservesign) {
  %v1 = call i1 @llvm.is.fpclass.f32(float 0x36A0000000000000, i32 780)
  ret i1 %v1
}

declare i1 @llvm.is.fpclass.f32(float, i32)
