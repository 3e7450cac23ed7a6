; instcombine turns `select nnan nsz(y, x, fdiv(x, z))` into `fdiv(x, select nnan nsz(y, 1.0, z))`, which changes the result.
; For x = 0x3f800000, y = 0x0, z = 0x00000000, the result must be 0x7f800000, and is 0xff800000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x, i1 %y, float %z) {
  %v3 = fdiv float %x, %z
  %v4 = select nnan nsz i1 %y, float %x, float %v3
  ret float %v4
}

define float @tgt(float %x, i1 %y, float %z) {
  %v4 = select nnan nsz i1 %y, float 1.0, float %z
  %v5 = fdiv float %x, %v4
  ret float %v5
}
