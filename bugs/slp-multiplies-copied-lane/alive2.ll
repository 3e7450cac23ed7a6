; slp-vectorizer, extractelement, fmul, insertelement can give -NaN instead of NaN in lane 1 for x = NaN, y = NaN.
; A bitwise operation may change only the sign of a NaN, and a computed NaN must be one of those that the specification lists (LangRef, Behavior of Floating-Point NaN values).
; Found by Canonball, a fuzzer.
; $ alive-tv --disable-undef-input --disable-poison-input alive2.ll

define <4 x float> @src(<4 x float> %x, float %y) {
  %v2 = extractelement <4 x float> %x, i32 0
  %v3 = fmul float %v2, %v2
  %v4 = extractelement <4 x float> %x, i32 2
  %v5 = fmul float %v4, %v4
  %v6 = extractelement <4 x float> %x, i32 3
  %v7 = fmul float %v6, %v6
  %v9 = insertelement <4 x float> <float poison, float poison, float poison, float poison>, float %v3, i32 0
  %v10 = insertelement <4 x float> %v9, float %y, i32 1
  %v11 = insertelement <4 x float> %v10, float %v5, i32 2
  %v12 = insertelement <4 x float> %v11, float %v7, i32 3
  ret <4 x float> %v12
}

define <4 x float> @tgt(<4 x float> %x, float %y) {
  %v2 = insertelement <4 x float> %x, float %y, i32 1
  %v4 = shufflevector <4 x float> %x, <4 x float> <float poison, float 1.0, float poison, float poison>, <4 x i32> <i32 0, i32 5, i32 2, i32 3>
  %v5 = fmul <4 x float> %v2, %v4
  ret <4 x float> %v5
}
