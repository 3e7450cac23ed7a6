; instcombine turns `fneg ninf nsz(fsub(x, x))` into `fsub ninf nsz(x, x)`, which makes a defined result poison or undefined.
; For x = 0x7f800000, the result must be 0xffc00000 or 0x7fc00000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) {
  %v1 = fsub float %x, %x
  %v2 = fneg ninf nsz float %v1
  ret float %v2
}

define float @tgt(float %x) {
  %v1 = fsub ninf nsz float %x, %x
  ret float %v1
}
