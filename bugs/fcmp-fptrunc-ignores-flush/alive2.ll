; InstCombine, is.fpclass(fptrunc(x), 0xfc) gives false instead of true for x = 5.9604645e-8 (with flushing).
; fptrunc narrows in one step, rounded to nearest even, and gives a NaN for a NaN.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define i1 @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fptrunc float %x to half
  %v2 = call i1 @llvm.is.fpclass.f16(half %v1, i32 252)
  ret i1 %v2
}

define i1 @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fcmp ole float %x, 0x3E60000000000000
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f16(half, i32)
