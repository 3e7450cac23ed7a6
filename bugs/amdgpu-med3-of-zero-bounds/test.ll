; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 < %s | FileCheck %s

; AMDGPU, minnum(maxnum(x, 0.0), -0.0) gives +0 instead of -0 in lane 0 for x = <1.0, -0>.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; Every wrong output has the instruction below, but a fix may keep it and add others.

; CHECK: f0
; CHECK-NOT: v_dual_max_num_f32{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v_dual_max_num_f{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}{{.*}}v{{[0-9]+}}

define <2 x float> @f0(<2 x float> %x) {
  %v2 = call <2 x float> @llvm.maxnum.v2f32(<2 x float> %x, <2 x float> <float 0.0, float 0.0>)
  %v4 = call <2 x float> @llvm.minnum.v2f32(<2 x float> %v2, <2 x float> <float -0.0, float -0.0>)
  ret <2 x float> %v4
}

declare <2 x float> @llvm.maxnum.v2f32(<2 x float>, <2 x float>)
declare <2 x float> @llvm.minnum.v2f32(<2 x float>, <2 x float>)
