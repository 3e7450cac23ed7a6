define float @f0(float %x) "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v2 = call float @llvm.maxnum.f32(float %x, float -0.0)
  ret float %v2
}

declare float @llvm.maxnum.f32(float, float)
