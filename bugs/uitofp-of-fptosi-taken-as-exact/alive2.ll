; InstCombine, fptoui(uitofp(fptosi(x))) gives 4294901792 instead of 4294901760 for half x = -65504.0.
; fptosi gives its operand, rounded toward zero, as a signed integer, whenever the rounded value fits.
; uitofp reads its operand as unsigned, and gives that value, rounded to nearest even.
; fptoui gives its operand, rounded toward zero, as an unsigned integer, whenever the rounded value fits.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define i32 @src(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptoui float %v2 to i32
  ret i32 %v3
}

define i32 @tgt(half %x) {
  %v1 = fptosi half %x to i32
  ret i32 %v1
}
