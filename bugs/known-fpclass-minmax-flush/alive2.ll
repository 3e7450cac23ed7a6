; instcombine turns `is.fpclass(minimumnum(x, -1e-45), 0x30)` into `is.fpclass(minimumnum(x, -1e-45), 0x10)`, which changes the result.
; For x = 0x00000000, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

define i1 @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minimumnum.f32(float %x, float 0xB6A0000000000000)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 48)
  ret i1 %v3
}

define i1 @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call float @llvm.minimumnum.f32(float %x, float 0xB6A0000000000000)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 16)
  ret i1 %v3
}

declare float @llvm.minimumnum.f32(float, float)
declare i1 @llvm.is.fpclass.f32(float, i32)
