; instcombine turns `minimum(fpext(x), 5.9604645e-8)` into `fpext(minimum(x, 5.9604645e-8))`, which changes the result.
; For x = 0x3c00, the result must be 0x33800000, and is 0x00000000.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instcombine) | model.

define float @src(half %x) denormal_fpenv(preservesign|preservesign) {
  %v1 = fpext half %x to float
  %v3 = call float @llvm.minimum.f32(float %v1, float 0x3E70000000000000)
  ret float %v3
}

define float @tgt(half %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call half @llvm.minimum.f16(half %x, half 0xH0001)
  %v3 = fpext half %v2 to float
  ret float %v3
}

declare float @llvm.minimum.f32(float, float)
declare half @llvm.minimum.f16(half, half)
