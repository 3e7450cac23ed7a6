; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, float %y) #0 {
  %v3 = call float @llvm.minnum.f32(float %y, float %x)
  %v4 = fneg nsz float %v3
  ret float %v4
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.minnum.f32(float, float) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
