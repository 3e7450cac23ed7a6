; slp-vectorizer turns `insertelement(insertelement(insertelement(insertelement(poison, fmul(extractelement(x, 0), extractelement(x, 0)), 0), y, 1), fmul(extractelement(x, 2), extracte…` into `fmul(insertelement(x, y, 1), shufflevector(x, <poison 1.0 poison poison>))`, which flushes a subnormal that must be kept.
; For x = <0x00000001 0x00000001 0x00000001 0x00000001>, y = 0x00000001, the result must be 0x00000000 or 0x00000001, and is <0x00000000 0x00000000 0x00000000 0x00000000>.
; Only a floating-point operation in a mode that allows it may flush a subnormal; bitwise operations, class tests and moves never do (LangRef, denormal-fp-math and llvm.is.fpclass).
; Found by Canonball, a fuzzer, on opt@22.1.8(-passes=scalarizer,slp-vectorizer) | model.

define <4 x float> @src(<4 x float> %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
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

define <4 x float> @tgt(<4 x float> %x, float %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v2 = insertelement <4 x float> %x, float %y, i32 1
  %v4 = shufflevector <4 x float> %x, <4 x float> <float poison, float 1.0, float poison, float poison>, <4 x i32> <i32 0, i32 5, i32 2, i32 3>
  %v5 = fmul <4 x float> %v2, %v4
  ret <4 x float> %v5
}
