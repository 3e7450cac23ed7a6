define i32 @f0(float %x) "denormal-fp-math"="dynamic,dynamic" {
  %v2 = call float @llvm.minnum.f32(float %x, float 0.0)
  %v3.pair = call { float, i32 } @llvm.frexp.f32.i32(float %v2)
  %v3 = extractvalue { float, i32 } %v3.pair, 1
  ret i32 %v3
}

declare float @llvm.minnum.f32(float, float)
declare { float, i32 } @llvm.frexp.f32.i32(float)
