; RUN: llc -mtriple=aarch64-linux-gnu -relocation-model=pic < %s | FileCheck %s

; AArch64, copysign(x, x) gives NaN instead of sNaN for half x = sNaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcvt{{.*}}s{{[0-9]+}}{{.*}}h{{[0-9]+}}

define half @f0(half %x) {
  %v1 = call half @llvm.copysign.f16(half %x, half %x)
  ret half %v1
}

declare half @llvm.copysign.f16(half, half)
