; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float nofpclass(pzero) %x) #0 {
  %v1 = fpext float %x to double
  %v2 = call i1 @llvm.is.fpclass.f64(double %v1, i32 256)
  ret i1 %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f64(double, i32 immarg) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
