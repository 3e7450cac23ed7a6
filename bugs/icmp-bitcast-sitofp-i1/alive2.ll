; InstCombine, icmp slt(bitcast(sitofp(x)), 1) gives false instead of true for x = false.
; sitofp reads its operand as signed, so that an i1 true is -1.0, and gives that value, rounded to nearest even.
; bitcast keeps every bit.
; icmp slt compares its operands as signed.
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define i1 @src(i1 %x) {
  %v1 = sitofp i1 %x to float
  %v2 = bitcast float %v1 to i32
  %v4 = icmp slt i32 %v2, 1
  ret i1 %v4
}

define i1 @tgt(i1 %x) {
  ret i1 false
}
