define void @call_f64_f64_i64(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to double*
  %arg0 = load double, double* %slot0, align 1
  %at1 = getelementptr i8, i8* %in, i64 8
  %slot1 = bitcast i8* %at1 to i64*
  %arg1 = load i64, i64* %slot1, align 1
  %callee = bitcast i8* %program to double (double, i64)*
  %result = call double %callee(double %arg0, i64 %arg1)
  %slot = bitcast i8* %out to double*
  store double %result, double* %slot, align 1
  ret void
}
