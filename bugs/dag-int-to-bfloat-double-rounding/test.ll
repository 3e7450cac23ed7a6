; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, uitofp(x) gives 4294967296.0 instead of 4278190080.0 for i32 x = -8388609.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: sd{{.*}}ra{{.*}}sp

define bfloat @f0(i32 %x) {
  %v1 = uitofp i32 %x to bfloat
  ret bfloat %v1
}
