; InstCombine, ldexp(ldexp(x, 0x7fffffff), 0x7f000000) gives +0 instead of +inf for x = 1.0.
; llvm.ldexp reads its exponent n as signed, however large, and gives x * 2^n, rounded to nearest even.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define float @src(float %x) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 2147483647)
  %v4 = call float @llvm.ldexp.f32.i32(float %v2, i32 2130706432)
  ret float %v4
}

define float @tgt(float %x) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 -16777217)
  ret float %v2
}

declare float @llvm.ldexp.f32.i32(float, i32)
