; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v3 = call nnan nsz float @llvm.copysign.f32(float 0x7FF0000000000000, float %x)
  ret float %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.copysign.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
