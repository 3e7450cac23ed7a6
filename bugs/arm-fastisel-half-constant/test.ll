; RUN: llc -O0 -mattr=+fullfp16 -mtriple=armv7-linux-gnueabihf -relocation-model=pic < %s | FileCheck %s

; ARM, 1.0 gives +0 instead of 1.0.
; A result must be the one that its operations define, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer.

; CHECK: f0
; CHECK-NOT: vmov.f32{{.*}}#-1.937500e+00{{$|[^0-9]}}

define half @f0() {
  ret half 1.0
}
