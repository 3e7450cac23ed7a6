; InstCombine, is.fpclass(canonicalize(x), 0x20) gives false instead of true for x = -0 (with flushing, positive-zero).
; llvm.canonicalize quiets a signalling NaN, flushes a subnormal if the denormal mode does, and keeps any other number, even -0.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="positive-zero,positive-zero".

define i1 @src(float %x) denormal_fpenv(positivezero|positivezero) {
  %v1 = call float @llvm.canonicalize.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 32)
  ret i1 %v2
}

define i1 @tgt(float %x) denormal_fpenv(positivezero|positivezero) {
  ret i1 false
}

declare float @llvm.canonicalize.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
