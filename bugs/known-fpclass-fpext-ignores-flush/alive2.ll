; instcombine turns `is.fpclass(fpext(x), 0x140)` into `is.fpclass(fpext(x), 0x100)`, which changes the result.
; For x = 0x00000001, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(float nofpclass(pzero) %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 320)
  ret i1 %v2
}

define i1 @tgt(float nofpclass(pzero) %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 256)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f64(double, i32)
