; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float nofpclass(nzero nsub nnorm) %x) {
  %v1 = call nsz float @llvm.floor.f32(float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, /* (pinf pzero) */ i32 576)
  ret i1 %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.floor.f32(float) #0

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f32(float, i32 immarg) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
