; RUN: opt -passes=instcombine -S < %s | FileCheck %s

; InstCombine, phi(undef, <1e-45 poison>) after br x gives poison instead of +0 in lane 1 for x = true.
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}{{0x36A0000000000000|1\.401300e-45}}{{.*}}poison

define <2 x float> @f0(i1 %x) {
b0:
  br i1 %x, label %b2, label %b1
b1:
  br label %b2
b2:
  %v3 = phi <2 x float> [ <float undef, float undef>, %b0 ], [ <float 0x36A0000000000000, float poison>, %b1 ]
  ret <2 x float> %v3
}
