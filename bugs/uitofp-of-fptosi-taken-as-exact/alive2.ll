; instcombine turns `fptoui(uitofp(fptosi(x)))` into `fptosi(x)`, which changes the result.
; For x = 0xfbff, the result must be 0xffff0000, and is 0xffff0020.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i32 @src(half %x) {
  %v1 = fptosi half %x to i32
  %v2 = uitofp i32 %v1 to float
  %v3 = fptoui float %v2 to i32
  ret i32 %v3
}

define i32 @tgt(half %x) {
  %v1 = fptosi half %x to i32
  ret i32 %v1
}
