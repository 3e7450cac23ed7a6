; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float nofpclass(nan ninf nzero nsub nnorm) %x) {
  %v2 = fmul float %x, 0.000000e+00
  %v3 = call float @llvm.copysign.f32(float 0.000000e+00, float %v2)
  ret float %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.copysign.f32(float, float) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
