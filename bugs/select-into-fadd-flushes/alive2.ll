; InstCombine, select(y, x, x + x) gives +0 instead of 1e-45 for x = 1e-45, y = true (with flushing, nnan).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define float @src(float %x, i1 %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = fadd float %x, %x
  %v3 = select nnan i1 %y, float %x, float %v2
  ret float %v3
}

define float @tgt(float %x, i1 %y) denormal_fpenv(preservesign|preservesign) {
  %v3 = select nnan i1 %y, float -0.0, float %x
  %v4 = fadd float %x, %v3
  ret float %v4
}
