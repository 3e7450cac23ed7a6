define float @f0(float %x) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic specials" "canonball-f32"="dynamic,dynamic specials" "canonball-f64"="dynamic,dynamic specials" {
  %v2 = fmul precise float %x, 0.0
  ret float %v2
}
