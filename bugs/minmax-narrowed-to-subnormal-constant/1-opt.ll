; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

; Function Attrs: denormal_fpenv(preservesign)
define float @f0(half %x) #0 {
  %v31 = call half @llvm.minimum.f16(half %x, half 5.960460e-08)
  %v3 = fpext half %v31 to float
  ret float %v3
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.minimum.f32(float, float) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare half @llvm.minimum.f16(half, half) #1

attributes #0 = { denormal_fpenv(preservesign) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
