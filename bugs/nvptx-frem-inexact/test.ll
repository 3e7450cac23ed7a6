; RUN: llc -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 < %s | FileCheck %s

; NVPTX, frem(x, x) gives +inf instead of NaN for x = +inf.
; frem gives the exact remainder, with the dividend's sign even if it is zero.
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: div.rn.f32

define float @f0(float %x) {
  %v1 = frem float %x, %x
  ret float %v1
}
