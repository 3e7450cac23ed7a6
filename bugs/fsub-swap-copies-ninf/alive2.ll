; instcombine turns `fsub ninf(0.0, fsub(x, x))` into `fadd ninf(fsub ninf(x, x), 0.0)`, which makes a defined result poison or undefined.
; For x = 0x7f800000, the result must be 0x7fc00000 or 0xffc00000, and is poison.
; Poison may be replaced by a value, but a value never by poison or by undefined behaviour (LangRef, Poison Values and Fast-Math Flags).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) {
  %v1 = fsub float %x, %x
  %v3 = fsub ninf float 0.0, %v1
  ret float %v3
}

define float @tgt(float %x) {
  %v1 = fsub ninf float %x, %x
  %v3 = fadd ninf float %v1, 0.0
  ret float %v3
}
