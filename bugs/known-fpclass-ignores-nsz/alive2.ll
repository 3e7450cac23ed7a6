; InstCombine, is.fpclass(floor(x), 0x260) can give false instead of true for x = +0 (with nsz).
; llvm.floor rounds down to a whole number of the same sign.
; llvm.is.fpclass is true exactly when its operand's bits are of a class that it names, whatever the denormal mode.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define i1 @src(float nofpclass(nzero nsub nnorm) %x) {
  %v1 = call nsz float @llvm.floor.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 608)
  ret i1 %v2
}

define i1 @tgt(float nofpclass(nzero nsub nnorm) %x) {
  %v1 = call nsz float @llvm.floor.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 576)
  ret i1 %v2
}

declare float @llvm.floor.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
