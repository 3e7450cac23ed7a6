define i1 @f0(float nofpclass(pzero) %x) "denormal-fp-math"="preserve-sign,preserve-sign" {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 320)
  ret i1 %v2
}

declare i1 @llvm.is.fpclass.f64(double, i32)
