; instcombine turns `fneg nnan nsz(fdiv(x, 0.0))` into `copysign nnan nsz(inf, x)`, which changes the result.
; For x = 0x3f800000, the result must be 0xff800000, and is 0x7f800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) {
  %v2 = fdiv float %x, 0.0
  %v3 = fneg nnan nsz float %v2
  ret float %v3
}

define float @tgt(float %x) {
  %v2 = call nnan nsz float @llvm.copysign.f32(float 0x7FF0000000000000, float %x)
  ret float %v2
}

declare float @llvm.copysign.f32(float, float)
