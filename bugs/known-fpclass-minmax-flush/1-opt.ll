; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

; Function Attrs: denormal_fpenv(preservesign)
define i1 @f0(float %x) #0 {
  %v2 = call float @llvm.minimumnum.f32(float %x, float -1.401300e-45)
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, /* (nsub) */ i32 16)
  ret i1 %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.minimumnum.f32(float, float) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f32(float, i32 immarg) #1

attributes #0 = { denormal_fpenv(preservesign) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
