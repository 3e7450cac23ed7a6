; instcombine turns `is.fpclass(select(fcmp oge(x, 1e-45), x, 1e-45), 0xc0)` into `is.fpclass(select(fcmp oge(x, 1e-45), x, 1e-45), 0x80)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 192)
  ret i1 %v4
}

define i1 @tgt(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 128)
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
