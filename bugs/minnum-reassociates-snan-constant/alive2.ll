; InstCombine, minnum(minnum(x, -sNaN(0xff800001)), 0.0) gives 1.0 instead of +0 for x = 1.0.
; llvm.minnum gives the lesser operand, and ignores a quiet NaN if the other operand is a number.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v2 = call float @llvm.minnum.f32(float %x, float 0xFFF0000020000000)
  %v4 = call float @llvm.minnum.f32(float %v2, float 0.0)
  ret float %v4
}

define float @tgt(float %x) {
  ret float %x
}

declare float @llvm.minnum.f32(float, float)
