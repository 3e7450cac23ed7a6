; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float %x) #0 {
  %v3 = fcmp one float %x, 0.000000e+00
  ret i1 %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
