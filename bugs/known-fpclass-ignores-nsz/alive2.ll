; instcombine turns `is.fpclass(floor nsz(x), 0x260)` into `is.fpclass(floor nsz(x), 0x240)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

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
