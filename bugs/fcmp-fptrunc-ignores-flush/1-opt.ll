; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float %x) #0 {
  %v2 = fcmp ole float %x, 0x3E60000000000000
  ret i1 %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f16(half, i32 immarg) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
