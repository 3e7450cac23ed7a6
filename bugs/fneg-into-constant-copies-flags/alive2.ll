; instcombine turns `fneg arcp(fdiv(x, 6.1005354e-5))` into `fmul arcp(x, -16392.004)`, which rounds differently.
; For x = 0x3f7fffff, the result must be 0xc6801002, and is 0xc6801001.
; Each operation is rounded once, within its stated accuracy (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x) {
  %v2 = fdiv float %x, 0x3F0FFC0000000000
  %v3 = fneg arcp float %v2
  ret float %v3
}

define float @tgt(float %x) {
  %v2 = fmul arcp float %x, 0xC0D0020040000000
  ret float %v2
}
