; instcombine turns `is.fpclass(bitcast(x), 0xf0)` into `icmp eq(and(x, 0x7fffffff), 0)`, which changes the result.
; For x = 0x00000001, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(i32 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = bitcast i32 %x to float
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 240)
  ret i1 %v2
}

define i1 @tgt(i32 %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = and i32 %x, 2147483647
  %v4 = icmp eq i32 %v2, 0
  ret i1 %v4
}

declare i1 @llvm.is.fpclass.f32(float, i32)
