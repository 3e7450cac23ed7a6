define void @call_v3i8_v3f32(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to <3 x float>*
  %arg0 = load <3 x float>, <3 x float>* %slot0, align 1
  %callee = bitcast i8* %program to <3 x i8> (<3 x float>)*
  %result = call <3 x i8> %callee(<3 x float> %arg0)
  %slot = bitcast i8* %out to <3 x i8>*
  store <3 x i8> %result, <3 x i8>* %slot, align 1
  ret void
}
