; reassociate turns `fadd(fdiv(x, -1e-45), -1e-45)` into `fsub(-1e-45, fdiv(x, 1e-45))`, which changes the result.
; For x = 0x00800000, the result must be 0x7f800000 or 0xcb000000, and is 0xff800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=reassociate) | model.

define float @src(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = fadd float %v2, 0xB6A0000000000000
  ret float %v3
}

define float @tgt(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v2 = fdiv float %x, 0x36A0000000000000
  %v4 = fsub float 0xB6A0000000000000, %v2
  ret float %v4
}
