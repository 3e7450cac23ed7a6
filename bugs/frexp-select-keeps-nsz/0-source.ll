define <2 x float> @f0(<2 x float> %x, <2 x i1> %y) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v3 = select nsz <2 x i1> %y, <2 x float> %x, <2 x float> <float 0.0, float 0.0>
  %v4.pair = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %v3)
  %v4 = extractvalue { <2 x float>, <2 x i32> } %v4.pair, 0
  ret <2 x float> %v4
}

declare { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float>)
