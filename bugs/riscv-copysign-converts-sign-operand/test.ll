; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, fptrunc(copysign(x, y)) gives +inf instead of -inf for double x = 1.7976931348623157e308, double y = -NaN.
; llvm.copysign gives its first operand, even a NaN or a subnormal, with the sign bit of its second.
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcvt.s.d

define float @f0(double %x, double %y) {
  %v2 = call double @llvm.copysign.f64(double %x, double %y)
  %v3 = fptrunc double %v2 to float
  ret float %v3
}

declare double @llvm.copysign.f64(double, double)
