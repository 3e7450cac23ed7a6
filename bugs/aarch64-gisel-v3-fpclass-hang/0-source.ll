define <3 x i1> @f0() {
  %v1 = bitcast <3 x i32> <i32 0, i32 0, i32 0> to <3 x float>
  %v2 = call <3 x i1> @llvm.is.fpclass.v3f32(<3 x float> %v1, i32 2)
  ret <3 x i1> %v2
}

declare <3 x i1> @llvm.is.fpclass.v3f32(<3 x float>, i32)
