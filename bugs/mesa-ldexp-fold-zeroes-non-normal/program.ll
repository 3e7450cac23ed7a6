define float @f0() "denormal-fp-math"="dynamic,dynamic" "canonball-f16"="dynamic,dynamic default" "canonball-f32"="dynamic,dynamic default" "canonball-f64"="dynamic,dynamic default" {
  %v2 = call float @llvm.ldexp.f32.i32(float 0x7FF0000020000000, i32 0)
  ret float %v2
}

declare float @llvm.ldexp.f32.i32(float, i32)
