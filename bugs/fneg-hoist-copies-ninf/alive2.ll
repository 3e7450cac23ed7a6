; instcombine turns `fneg ninf(fmul(x, y))` into `fmul ninf(x, fneg ninf(y))`, which makes a defined result poison or undefined.
; For x = 0x7f800000, y = 0x7fc00000, the result must be 0xffc00000 or 0x7fc00000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fneg ninf float %v2
  ret float %v3
}

define float @tgt(float %x, float %y) {
  %v2 = fneg ninf float %y
  %v3 = fmul ninf float %x, %v2
  ret float %v3
}
