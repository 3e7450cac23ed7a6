; InstCombine, select(fcmp oge(x, -0.0), x, 0.0) gives +0 instead of 1e-45 for x = 1e-45 (with flushing, nsz).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define float @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp oge float %x, -0.0
  %v4 = select nsz i1 %v2, float %x, float 0.0
  ret float %v4
}

define float @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp ogt float %x, 0.0
  %v3 = select i1 %v2, float %x, float 0.0
  ret float %v3
}
