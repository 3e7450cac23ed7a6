; instcombine turns `fcmp oge(fabs(x), -1.1754944e-38)` into `fcmp one(x, 0.0)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = call float @llvm.fabs.f32(float %x)
  %v3 = fcmp oge float %v1, 0xB810000000000000
  ret i1 %v3
}

define i1 @tgt(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp one float %x, 0.0
  ret i1 %v2
}

declare float @llvm.fabs.f32(float)
