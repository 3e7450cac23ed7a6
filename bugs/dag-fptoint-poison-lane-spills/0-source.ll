define <3 x i8> @f0(<3 x float> %x) {
  %v1 = fptoui <3 x float> %x to <3 x i8>
  ret <3 x i8> %v1
}
