define void @call_f16_f16(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %slot0 = bitcast i8* %at0 to half*
  %arg0 = load half, half* %slot0, align 1
  %callee = bitcast i8* %program to half (half)*
  %result = call half %callee(half %arg0)
  %slot = bitcast i8* %out to half*
  store half %result, half* %slot, align 1
  ret void
}
