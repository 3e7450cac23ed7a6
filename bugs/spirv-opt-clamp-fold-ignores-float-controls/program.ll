define float @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" "canonball-f16"="preserve-sign,preserve-sign default" "canonball-f32"="preserve-sign,preserve-sign default" "canonball-f64"="preserve-sign,preserve-sign default" {
  %v2 = call float @canonball.fclamp.f32(float 0x36A0000000000000, float %x, float 0x36A0000000000000)
  ret float %v2
}

declare float @canonball.fclamp.f32(float, float, float)
