; instcombine turns `icmp slt(bitcast(sitofp(x)), 1)` into `false`, which changes the result.
; For x = 0x0, the result must be 0x1, and is 0x0.
; A result that is no NaN is the operation's own, on every target and at every optimization level (LangRef, Floating-Point Semantics).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define i1 @src(i1 %x) {
  %v1 = sitofp i1 %x to float
  %v2 = bitcast float %v1 to i32
  %v4 = icmp slt i32 %v2, 1
  ret i1 %v4
}

define i1 @tgt(i1 %x) {
  ret i1 false
}
