; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(float %x) #0 {
  %v2 = fcmp oge float %x, 0x36A0000000000000
  %v3 = select i1 %v2, float %x, float 0x36A0000000000000
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 128)
  ret i1 %v4
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare i1 @llvm.is.fpclass.f32(float, i32 immarg) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
