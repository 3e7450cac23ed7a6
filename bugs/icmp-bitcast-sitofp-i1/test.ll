; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, icmp slt(bitcast(sitofp(x)), 1) gives false instead of true for x = false.
; sitofp reads its operand as signed, so that an i1 true is -1.0, and gives that value, rounded to nearest even.
; bitcast keeps every bit.
; icmp slt compares its operands as signed.
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}false

define i1 @f0(i1 %x) {
  %v1 = sitofp i1 %x to float
  %v2 = bitcast float %v1 to i32
  %v4 = icmp slt i32 %v2, 1
  ret i1 %v4
}
