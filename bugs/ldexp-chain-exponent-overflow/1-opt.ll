; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v4 = call float @llvm.ldexp.f32.i32(float %x, i32 -16777217)
  ret float %v4
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare float @llvm.ldexp.f32.i32(float, i32) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
