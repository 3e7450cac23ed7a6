; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float nofpclass(ninf nzero nsub nnorm) %x) #0 {
  %v2 = fdiv float %x, 0xB6A0000000000000
  %v3 = call i1 @llvm.is.fpclass.f32(float %v2, i32 36)
  ret i1 %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f32(float, i32 immarg) #1

attributes #0 = { "denormal-fp-math"="positive-zero,positive-zero" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
