define i1 @f0(float %x) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic specials" "canonball-f32"="dynamic,dynamic specials" "canonball-f64"="dynamic,dynamic specials" {
  %v1 = fcmp one float %x, %x
  ret i1 %v1
}
