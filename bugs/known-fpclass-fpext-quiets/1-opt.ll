; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float nofpclass(qnan) %x) {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 257)
  ret i1 %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f64(double, i32 immarg) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
