define half @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic rn default" "canonball-f32"="dynamic,dynamic rn default" "canonball-f64"="dynamic,dynamic rn default" {
  %v2 = fsub half 0xH0001, 1.0
  ret half %v2
}
