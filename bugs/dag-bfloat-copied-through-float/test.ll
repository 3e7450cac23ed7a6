; RUN: llc -O0 -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, x gives NaN instead of sNaN for bfloat x = sNaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: callq{{.*}}__truncsfbf2

define bfloat @f0(bfloat %x) {
  ret bfloat %x
}
