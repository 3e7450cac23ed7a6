define void @call_f32_f16_i32(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to half*
  %arg0 = load half, half* %slot0, align 1
  %at1 = getelementptr i8, i8* %in, i64 2
  %slot1 = bitcast i8* %at1 to i32*
  %arg1 = load i32, i32* %slot1, align 1
  %callee = bitcast i8* %program to float (half, i32)*
  %result = call float %callee(half %arg0, i32 %arg1)
  %slot = bitcast i8* %out to float*
  store float %result, float* %slot, align 1
  ret void
}
