define half @f0(double %x) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic specials rn" "canonball-f32"="dynamic,dynamic specials rn" "canonball-f64"="dynamic,dynamic specials rn" {
  %v1 = fptrunc double %x to half
  ret half %v1
}
