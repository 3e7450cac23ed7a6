; instsimplify turns `copysign(x, fsub(-0.0, x))` into `fsub(-0.0, x)`, which flushes a subnormal that must be kept.
; For x = 0x00000001, the result must be 0x80000001, and is 0x80000000.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@23.1.3+capi(-passes=instsimplify) | model.

define float @src(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fsub float -0.0, %x
  %v3 = call float @llvm.copysign.f32(float %x, float %v2)
  ret float %v3
}

define float @tgt(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fsub float -0.0, %x
  ret float %v2
}

declare float @llvm.copysign.f32(float, float)
