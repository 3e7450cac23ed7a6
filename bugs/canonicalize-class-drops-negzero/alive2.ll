; instcombine turns `is.fpclass(canonicalize(x), 0x20)` into `false`, which changes the result.
; For x = 0x80000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  %v1 = call float @llvm.canonicalize.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 32)
  ret i1 %v2
}

define i1 @tgt(float %x) "denormal-fp-math"="positive-zero,positive-zero" {
  ret i1 false
}

declare float @llvm.canonicalize.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)
