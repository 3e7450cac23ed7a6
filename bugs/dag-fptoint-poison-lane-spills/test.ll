; RUN: llc -mattr=+m,+a,+f,+d,+c -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d < %s | FileCheck %s

; RISC-V, fptoui(x) gives 255 instead of 0 in lane 1 for x = <NaN, +0, +0>.
; fptoui gives its operand, rounded toward zero, as an unsigned integer, whenever the rounded value fits.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: fcvt.lu.s{{.*}}a{{[0-9]+}}{{.*}}fa{{[0-9]+}}{{.*}}rtz

define <3 x i8> @f0(<3 x float> %x) {
  %v1 = fptoui <3 x float> %x to <3 x i8>
  ret <3 x i8> %v1
}
