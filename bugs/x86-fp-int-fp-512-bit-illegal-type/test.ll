; RUN: llc -mattr=+avx512dq -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic %s -o %t
; RUN: FileCheck %s --input-file=%t

; llc dies on `uitofp(fptoui(x))` with `LLVM ERROR, Cannot select, 0x…, ch = store<(store (s1024) into %stack.0)> 0x…, 0x…, FrameIndex,i64<0>, undef,i64`.
; Found by Canonball, a fuzzer, on llc@23.1.3+capi(-mattr=+avx512dq) | cpu.

; CHECK: f0

define double @f0(float %x) {
  %v1 = fptoui float %x to i32
  %v2 = uitofp i32 %v1 to double
  ret double %v2
}
