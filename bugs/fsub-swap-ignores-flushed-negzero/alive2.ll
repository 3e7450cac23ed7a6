; instcombine turns `fsub(-1e-45, fsub(x, x))` into `fadd(fsub(x, x), -1e-45)`, which changes the sign of a zero.
; For x = 0x00000000, the result must be 0x80000000 or 0x80000001, and is 0x00000000.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fsub float %x, %x
  %v3 = fsub float 0xB6A0000000000000, %v1
  ret float %v3
}

define float @tgt(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fsub float %x, %x
  %v3 = fadd float %v1, 0xB6A0000000000000
  ret float %v3
}
