define <4 x float> @f0(<4 x float> %x, float %y) {
  %v2 = fmul <4 x float> %x, %x
  %v3 = insertelement <4 x float> %v2, float %y, i32 1
  ret <4 x float> %v3
}
