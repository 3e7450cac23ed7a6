define float @f0(float %x) "denormal-fp-math"="dynamic,dynamic" {
  %v1 = call float @canonball.fract.f32(float %x)
  %v2 = call explicit float @canonball.fract.f32(float %v1)
  ret float %v2
}

declare float @canonball.fract.f32(float)
