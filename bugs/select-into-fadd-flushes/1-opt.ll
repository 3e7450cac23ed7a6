; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, i1 %y) #0 {
  %v2 = select nnan i1 %y, float -0.000000e+00, float %x
  %v3 = fadd float %x, %v2
  ret float %v3
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
