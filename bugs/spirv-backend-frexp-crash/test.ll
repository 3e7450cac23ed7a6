; RUN: llc -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls < %s | FileCheck %s

; SPIR-V back end, crash on frexp.exponent(x) with half.
; Found by Canonball, a fuzzer.

; CHECK: f0

target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(i16 addrspace(1)* %out, half %x) {
  %v1.pair = call { half, i16 } @llvm.frexp.f16.i16(half %x)
  %v1 = extractvalue { half, i16 } %v1.pair, 1
  store i16 %v1, i16 addrspace(1)* %out
  ret void
}

declare { half, i16 } @llvm.frexp.f16.i16(half)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (i16 addrspace(1)*, half)* @f0, i32 31}
!1 = !{void (i16 addrspace(1)*, half)* @f0, i32 4459, i32 16}
