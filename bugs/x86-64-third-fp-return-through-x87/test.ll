; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, x gives -NaN instead of -sNaN in lane 2 for double x = <-0, +inf, -sNaN>.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fldl{{.*}}%rsp

define <3 x double> @f0(<3 x double> %x) {
  ret <3 x double> %x
}
