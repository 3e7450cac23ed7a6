define void @call_v3f64_v3f64(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to <3 x double>*
  %arg0 = load <3 x double>, <3 x double>* %slot0, align 1
  %callee = bitcast i8* %program to <3 x double> (<3 x double>)*
  %result = call <3 x double> %callee(<3 x double> %arg0)
  %slot = bitcast i8* %out to <3 x double>*
  store <3 x double> %result, <3 x double>* %slot, align 1
  ret void
}
