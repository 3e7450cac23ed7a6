define float @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v1 = call float @llvm.roundeven.f32(float 0.0)
  ret float %v1
}

declare float @llvm.roundeven.f32(float)
