define i32 @f0() "denormal-fp-math"="dynamic,dynamic" {
  %v1 = sext i16 -1 to i32
  ret i32 %v1
}
