; instcombine turns `frexp(select nsz(y, x, 0.0))` into `select nsz(y, frexp(x), 0.0)`, which changes the sign of a zero.
; For x = <0x00000001 0x00000000>, y = <0x1 0x0>, the result must be 0x00000000 or 0x3f000000 or 0x80000000, and is <0x80000000 0x80000000>.
; Without nsz the sign of a zero is significant, and a flushed zero has the sign that the mode gives it (LangRef, Floating-Point Semantics and denormal-fp-math).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=instcombine) | model.

define <2 x float> @src(<2 x float> %x, <2 x i1> %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v3 = select nsz <2 x i1> %y, <2 x float> %x, <2 x float> <float 0.0, float 0.0>
  %v4.pair = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %v3)
  %v4 = extractvalue { <2 x float>, <2 x i32> } %v4.pair, 0
  ret <2 x float> %v4
}

define <2 x float> @tgt(<2 x float> %x, <2 x i1> %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2.pair = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %x)
  %v2 = extractvalue { <2 x float>, <2 x i32> } %v2.pair, 0
  %v4 = select nsz <2 x i1> %y, <2 x float> %v2, <2 x float> <float 0.0, float 0.0>
  ret <2 x float> %v4
}

declare { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float>)
