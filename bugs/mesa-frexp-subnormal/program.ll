define float @f0(float %x) "denormal-fp-math"="dynamic,dynamic" {
  %v1.pair = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %v1 = extractvalue { float, i32 } %v1.pair, 0
  ret float %v1
}

declare { float, i32 } @llvm.frexp.f32.i32(float)
