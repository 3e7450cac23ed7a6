; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define double @f0() {
  ret double 5.000000e-01
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare double @llvm.ldexp.f64.i64(double, i64) #0

attributes #0 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
