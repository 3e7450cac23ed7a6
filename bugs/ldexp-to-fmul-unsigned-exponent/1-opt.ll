; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define double @f0(double %x) {
  %v2 = fmul double %x, 0x4FE0000000000000
  ret double %v2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.ldexp.f64.i8(double, i8) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
