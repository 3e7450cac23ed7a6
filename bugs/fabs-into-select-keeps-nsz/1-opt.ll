; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(i1 %x, float %y) {
  %1 = call float @llvm.fabs.f32(float %y)
  %v4 = select nsz i1 %x, float 0.000000e+00, float %1
  ret float %v4
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
