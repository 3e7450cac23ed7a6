; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v2 = fsub float -0.000000e+00, %x
  ret float %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.copysign.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
