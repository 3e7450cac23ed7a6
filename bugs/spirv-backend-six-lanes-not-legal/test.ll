; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, crash on uitofp(x) with <6 x i32>.
; Found by Canonball, a fuzzer.

; CHECK: f0

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(<6 x float> addrspace(1)* %out, <6 x i32> %x) {
  %v1 = uitofp <6 x i32> %x to <6 x float>
  store <6 x float> %v1, <6 x float> addrspace(1)* %out
  ret void
}

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (<6 x float> addrspace(1)*, <6 x i32>)* @f0, i32 31}
!1 = !{void (<6 x float> addrspace(1)*, <6 x i32>)* @f0, i32 4459, i32 32}
