; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define <2 x float> @f0(<2 x float> %x, <2 x i1> %y) #0 {
  %frexp = call { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float> %x)
  %mantissa = extractvalue { <2 x float>, <2 x i32> } %frexp, 0
  %select.frexp = select nsz <2 x i1> %y, <2 x float> %mantissa, <2 x float> zeroinitializer
  ret <2 x float> %select.frexp
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare { <2 x float>, <2 x i32> } @llvm.frexp.v2f32.v2i32(<2 x float>) #1

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
