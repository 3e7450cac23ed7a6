; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, float %y) {
  %v2 = call nsz float @llvm.maximumnum.f32(float %y, float %x)
  ret float %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.maximumnum.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
