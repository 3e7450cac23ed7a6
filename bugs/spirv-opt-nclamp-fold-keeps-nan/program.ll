define float @f0(float %x) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v2 = call float @canonball.nclamp.f32(float 0xFFF4000020000000, float 0xFFF4000020000000, float %x)
  ret float %v2
}

declare float @canonball.nclamp.f32(float, float, float)
