define <2 x float> @f0() "denormal-fp-math"="dynamic,dynamic" {
  %v1 = call <2 x float> @llvm.floor.v2f32(<2 x float> <float 0.0, float 0x7FF8000000000000>)
  ret <2 x float> %v1
}

declare <2 x float> @llvm.floor.v2f32(<2 x float>)
