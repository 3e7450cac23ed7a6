; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(i32 %x) #0 {
  %1 = and i32 %x, 2147483647
  %v2 = icmp eq i32 %1, 0
  ret i1 %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f32(float, i32 immarg) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
