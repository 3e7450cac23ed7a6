; RUN: llc -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 < %s | FileCheck %s

; AMDGPU, lshr(bitcast(fabs(x)), 1) gives 0 instead of 532676608 for x = -1.0.
; llvm.fabs clears the sign bit and no other, even of a NaN or a subnormal.
; bitcast keeps every bit.
; lshr shifts right and fills with zeros.
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: v_mov_b32{{.*}} 0{{$|[^0-9]}}

define i32 @f0(float nofpclass(nan pinf pzero psub pnorm) %x) {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v2 = bitcast float %v1 to i32
  %v4 = lshr i32 %v2, 1
  ret i32 %v4
}

declare float @llvm.fabs.f32(float)
