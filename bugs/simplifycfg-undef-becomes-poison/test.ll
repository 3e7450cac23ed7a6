; RUN: opt -passes=simplifycfg -S < %s | FileCheck %s

; simplifycfg, phi(undef, y) after br fcmp oeq(x, x) gives poison instead of +0 for x = -0.1841516, y = poison.
; Poison may be replaced by a value, but a value may never be replaced by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer.

; CHECK-LABEL: define
; CHECK-NOT: ret{{.*}}%y

define float @f0(float %x, float %y) {
b0:
  %v2 = fcmp oeq float %x, %x
  br i1 %v2, label %b2, label %b1
b1:
  br label %b2
b2:
  %v4 = phi float [ undef, %b0 ], [ %y, %b1 ]
  ret float %v4
}
