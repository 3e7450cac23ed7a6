; instcombine turns `ldexp(ldexp(x, 0x7fffffff), 0x7f000000)` into `ldexp(x, 0xfeffffff)`, which changes the result.
; For x = 0x3f800000, the result must be 0x7f800000, and is 0x00000000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 2147483647)
  %v4 = call float @llvm.ldexp.f32.i32(float %v2, i32 2130706432)
  ret float %v4
}

define float @tgt(float %x) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 -16777217)
  ret float %v2
}

declare float @llvm.ldexp.f32.i32(float, i32)
