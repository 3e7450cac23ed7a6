; InstCombine, minimum(fpext(x), 5.9604645e-8) gives +0 instead of 5.9604645e-8 for half x = 1.0 (with flushing).
; fpext gives exactly the same value, and a NaN for a NaN.
; llvm.minimum gives the lesser operand, with -0 less than +0, or a NaN if either operand is one.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define float @src(half %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fpext half %x to float
  %v3 = call float @llvm.minimum.f32(float %v1, float 0x3E70000000000000)
  ret float %v3
}

define float @tgt(half %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call half @llvm.minimum.f16(half %x, half 0xH0001)
  %v3 = fpext half %v2 to float
  ret float %v3
}

declare float @llvm.minimum.f32(float, float)
declare half @llvm.minimum.f16(half, half)
