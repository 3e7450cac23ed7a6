define float @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v1 = sitofp i32 -1 to float
  ret float %v1
}
