; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define double @f0(float %x) {
  %1 = call float @llvm.fabs.f32(float %x)
  %v2 = fpext float %1 to double
  ret double %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.fabs.f64(double) #0

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fabs.f32(float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
