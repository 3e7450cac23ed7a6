; RUN: llc -mattr=+avx512vl -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic < %s | FileCheck %s

; X86, crash on fcmp oeq(x, x) with <16 x half>.
; Found by Canonball, a fuzzer.

; CHECK: f0

define <16 x i1> @f0(<16 x half> %x) {
  %v1 = fcmp oeq <16 x half> %x, %x
  ret <16 x i1> %v1
}
