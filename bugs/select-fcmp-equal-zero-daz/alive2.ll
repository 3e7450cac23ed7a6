; InstCombine, select(is.fpclass(x, 0x30f), 0.0, x) gives +0 instead of 1e-45 for x = 1e-45 (with flushing, nsz).
; A subnormal may be flushed only by a floating-point operation in a mode that allows it, and never by a bitwise operation, a class test or a move (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define float @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = call i1 @llvm.is.fpclass.f32(float %x, i32 783)
  %v3 = select nsz i1 %v1, float 0.0, float %x
  ret float %v3
}

define float @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  ret float 0.0
}

declare i1 @llvm.is.fpclass.f32(float, i32)
