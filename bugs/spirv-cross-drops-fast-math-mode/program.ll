define float @f0(float %x) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v1 = fsub float %x, %x
  ret float %v1
}
