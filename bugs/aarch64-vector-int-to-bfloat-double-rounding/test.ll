; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, uitofp(x) gives 4294967296.0 instead of 4278190080.0 in lane 1 for i32 x = <-2147483648, -8388609>.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: ucvtf{{.*}}v{{[0-9]+}}.{{[0-9]+}}s{{.*}}v{{[0-9]+}}.{{[0-9]+}}s

define <2 x bfloat> @f0(<2 x i32> %x) {
  %v1 = uitofp <2 x i32> %x to <2 x bfloat>
  ret <2 x bfloat> %v1
}
