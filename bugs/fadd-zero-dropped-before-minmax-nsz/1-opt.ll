; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, float %y) {
  %v4 = call nsz float @llvm.minimum.f32(float %x, float %y)
  ret float %v4
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.minimum.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
