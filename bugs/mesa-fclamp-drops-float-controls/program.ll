define float @f0(float %x, float %y) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v2 = call float @canonball.fclamp.f32(float %x, float %x, float %y)
  ret float %v2
}

declare float @canonball.fclamp.f32(float, float, float)
