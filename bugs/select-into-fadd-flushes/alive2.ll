; instcombine turns `select nnan(y, x, fadd(x, x))` into `fadd(x, select nnan(y, -0.0, x))`, which flushes a subnormal that must be kept.
; For x = 0x00000001, y = 0x1, the result must be 0x00000001, and is 0x00000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define float @src(float %x, i1 %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = fadd float %x, %x
  %v3 = select nnan i1 %y, float %x, float %v2
  ret float %v3
}

define float @tgt(float %x, i1 %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v3 = select nnan i1 %y, float -0.0, float %x
  %v4 = fadd float %x, %v3
  ret float %v4
}
