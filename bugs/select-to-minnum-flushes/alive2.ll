; InstCombine, -select(fcmp ogt(y, x), x, y) gives -0 instead of -1e-45 for x = 1.0, y = 1e-45 (with flushing, nnan, nsz).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define float @src(float %x, float %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp ogt float %y, %x
  %v3 = select nnan i1 %v2, float %x, float %y
  %v4 = fneg nsz float %v3
  ret float %v4
}

define float @tgt(float %x, float %y) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minnum.f32(float %y, float %x)
  %v3 = fneg nsz float %v2
  ret float %v3
}

declare float @llvm.minnum.f32(float, float)
