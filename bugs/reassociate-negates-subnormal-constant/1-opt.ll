; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) #0 {
  %v2 = fdiv float %x, 0x36A0000000000000
  %1 = fsub float 0xB6A0000000000000, %v2
  ret float %1
}

attributes #0 = { "denormal-fp-math"="positive-zero,positive-zero" }
