define void @call_f16(i8* %program, i8* %in, i8* %out) {
  %callee = bitcast i8* %program to half ()*
  %result = call half %callee()
  %slot = bitcast i8* %out to half*
  store half %result, half* %slot, align 1
  ret void
}
