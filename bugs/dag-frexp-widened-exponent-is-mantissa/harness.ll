define void @call_v2i32_v2f64(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to <2 x double>*
  %arg0 = load <2 x double>, <2 x double>* %slot0, align 1
  %callee = bitcast i8* %program to <2 x i32> (<2 x double>)*
  %result = call <2 x i32> %callee(<2 x double> %arg0)
  %slot = bitcast i8* %out to <2 x i32>*
  store <2 x i32> %result, <2 x i32>* %slot, align 1
  ret void
}
