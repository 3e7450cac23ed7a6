define void @call_f32_f32_f32(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to float*
  %arg0 = load float, float* %slot0, align 1
  %at1 = getelementptr i8, i8* %in, i64 4
  %slot1 = bitcast i8* %at1 to float*
  %arg1 = load float, float* %slot1, align 1
  %callee = bitcast i8* %program to float (float, float)*
  %result = call float %callee(float %arg0, float %arg1)
  %slot = bitcast i8* %out to float*
  store float %result, float* %slot, align 1
  ret void
}
