define half @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic specials" "canonball-f32"="dynamic,dynamic specials" "canonball-f64"="dynamic,dynamic specials" {
  %v1 = uitofp explicit i32 -1 to half
  %v3 = fmul explicit half %v1, 0xH0001
  ret half %v3
}
