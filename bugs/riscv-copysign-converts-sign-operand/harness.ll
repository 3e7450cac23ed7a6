define void @call_f32_f64_f64(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to double*
  %arg0 = load double, double* %slot0, align 1
  %at1 = getelementptr i8, i8* %in, i64 8
  %slot1 = bitcast i8* %at1 to double*
  %arg1 = load double, double* %slot1, align 1
  %callee = bitcast i8* %program to float (double, double)*
  %result = call float %callee(double %arg0, double %arg1)
  %slot = bitcast i8* %out to float*
  store float %result, float* %slot, align 1
  ret void
}
