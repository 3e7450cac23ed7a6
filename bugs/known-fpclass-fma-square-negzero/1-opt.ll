; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float %x) #0 {
  %v1 = call float @llvm.fma.f32(float %x, float %x, float %x)
  %v2 = call i1 @llvm.is.fpclass.f32(float %v1, i32 80)
  ret i1 %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.fma.f32(float, float, float) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f32(float, i32 immarg) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,dynamic" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
