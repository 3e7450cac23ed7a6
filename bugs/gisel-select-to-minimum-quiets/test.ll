; RUN: llc -global-isel -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, select(fcmp ogt(x, 0.0), 0.0, x) gives NaN instead of sNaN for x = sNaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_minimum_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define float @f0(float %x) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float 0.0, float %x
  ret float %v3
}
