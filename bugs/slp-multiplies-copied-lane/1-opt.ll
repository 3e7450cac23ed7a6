; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define <4 x float> @f0(<4 x float> %x, float %y) {
  %1 = insertelement <4 x float> %x, float %y, i32 1
  %2 = shufflevector <4 x float> %x, <4 x float> <float poison, float 1.000000e+00, float poison, float poison>, <4 x i32> <i32 0, i32 5, i32 2, i32 3>
  %3 = fmul <4 x float> %1, %2
  ret <4 x float> %3
}
