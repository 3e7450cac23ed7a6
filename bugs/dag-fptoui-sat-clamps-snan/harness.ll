define void @call_i16_f32(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to float*
  %arg0 = load float, float* %slot0, align 1
  %callee = bitcast i8* %program to i16 (float)*
  %result = call i16 %callee(float %arg0)
  %slot = bitcast i8* %out to i16*
  store i16 %result, i16* %slot, align 1
  ret void
}
