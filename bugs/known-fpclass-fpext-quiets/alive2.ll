; InstCombine, is.fpclass(fpext(x), 0x103) gives false instead of true for x = sNaN.
; fpext gives exactly the same value, and a NaN for a NaN.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define i1 @src(float nofpclass(qnan) %x) {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 259)
  ret i1 %v2
}

define i1 @tgt(float nofpclass(qnan) %x) {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 257)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f64(double, i32)
