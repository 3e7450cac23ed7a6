; InstCombine, frexp(select(y, x, 0.0)) can give -0 instead of +0 in lane 0 for x = <1e-45, +0>, y = <true, false> (with flushing, nsz).
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll
; Before LLVM 23, the denormal mode is written "denormal-fp-math"="preserve-sign,preserve-sign".

define <2 x float> @src(<2 x float> %x, <2 x i1> %y) denormal_fpenv(preservesign|preservesign) {
  %v3 = select nsz <2 x i1> %y, <2 x float> %x, <2 x float> <float 0.0, float 0.0>
  %v4.pair = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %v3)
  %v4 = extractvalue { <2 x float>, <2 x i32> } %v4.pair, 0
  ret <2 x float> %v4
}

define <2 x float> @tgt(<2 x float> %x, <2 x i1> %y) denormal_fpenv(preservesign|preservesign) {
  %v2.pair = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %x)
  %v2 = extractvalue { <2 x float>, <2 x i32> } %v2.pair, 0
  %v4 = select nsz <2 x i1> %y, <2 x float> %v2, <2 x float> <float 0.0, float 0.0>
  ret <2 x float> %v4
}

declare { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float>)
