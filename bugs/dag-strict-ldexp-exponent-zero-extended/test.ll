; RUN: llc -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, ldexp constrained(x, y) gives 3.4028235e38 instead of 0.5 for x = 1.0, i8 y = -1 (with strictfp).
; llvm.experimental.constrained.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded in the mode that is in force.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: callq{{.*}}ldexpf

define float @f0(float %x, i8 %y) strictfp {
  %v2 = call float @llvm.experimental.constrained.ldexp.f32.i8(float %x, i8 %y, metadata !"round.dynamic", metadata !"fpexcept.ignore") strictfp
  ret float %v2
}

declare float @llvm.experimental.constrained.ldexp.f32.i8(float, i8, metadata, metadata)
