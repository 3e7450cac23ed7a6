define float @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v1 = call float @canonball.quantize.f32(float 0x3F0FFC0000000000)
  ret float %v1
}

declare float @canonball.quantize.f32(float)
