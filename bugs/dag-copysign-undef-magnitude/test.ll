; RUN: llc -mattr=+m,+a,+f,+d,+c -O0 -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, copysign(x, fpext(copysign(fptrunc(x), fptrunc(x)))) gives 1.0 instead of -1.0 for double x = -1.0.
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; llvm.copysign gives its first operand, even a NaN or a subnormal, with the sign bit of its second.
; fpext gives exactly the same value, and a NaN for a NaN.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: fcvt.s.d

define double @f0(double %x) {
  %v1 = fptrunc double %x to float
  %v2 = call float @llvm.copysign.f32(float %v1, float %v1)
  %v3 = fpext float %v2 to double
  %v4 = call double @llvm.copysign.f64(double %x, double %v3)
  ret double %v4
}

declare double @llvm.copysign.f64(double, double)
declare float @llvm.copysign.f32(float, float)
