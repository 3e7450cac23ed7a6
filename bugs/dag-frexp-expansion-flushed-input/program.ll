define i32 @f0(float %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1.pair = call { float, i32 } @llvm.frexp.f32.i32(float %x)
  %v1 = extractvalue { float, i32 } %v1.pair, 1
  ret i32 %v1
}

declare { float, i32 } @llvm.frexp.f32.i32(float)
