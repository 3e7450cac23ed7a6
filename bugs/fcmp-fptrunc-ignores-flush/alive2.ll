; instcombine turns `is.fpclass(fptrunc(x), 0xfc)` into `fcmp ole(x, 2.9802322e-8)`, which changes the result.
; For x = 0x33800000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fptrunc float %x to half
  %v2 = call i1 @llvm.is.fpclass.f16(half %v1, i32 252)
  ret i1 %v2
}

define i1 @tgt(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fcmp ole float %x, 0x3E60000000000000
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f16(half, i32)
