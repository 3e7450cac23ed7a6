; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) #0 {
  %1 = fneg float %x
  %v2 = fmul float %x, %1
  ret float %v2
}

attributes #0 = { "denormal-fp-math"="positive-zero,positive-zero" }
