define void @call_i1(i8* %program, i8* %in, i8* %out) {
  %callee = bitcast i8* %program to i1 ()*
  %result = call i1 %callee()
  %slot = bitcast i8* %out to i1*
  store i1 %result, i1* %slot, align 1
  ret void
}
