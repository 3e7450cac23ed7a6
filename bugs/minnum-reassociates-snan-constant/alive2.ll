; instcombine turns `minnum(minnum(x, nan,0xff800001), 0.0)` into `x`, which changes the result.
; For x = 0x3f800000, the result must be 0x00000000 or 0x7f800001 or 0x7fc00000 or 0x7fc00001 or 0xff800001 or 0xffc00000 or 0xffc00001, and is 0x3f800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) {
  %v2 = call float @llvm.minnum.f32(float %x, float 0xFFF0000020000000)
  %v4 = call float @llvm.minnum.f32(float %v2, float 0.0)
  ret float %v4
}

define float @tgt(float %x) {
  ret float %x
}

declare float @llvm.minnum.f32(float, float)
