; RUN: llc -mattr=+avx512dq -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on uitofp(fptoui(x)) with float.
; Found by Canonball, a fuzzer.

; CHECK: f0

define double @f0(float %x) {
  %v1 = fptoui float %x to i32
  %v2 = uitofp i32 %v1 to double
  ret double %v2
}
