; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) #0 {
  %1 = fsub float %x, %x
  %v3 = fadd float %1, 0xB6A0000000000000
  ret float %v3
}

attributes #0 = { "denormal-fp-math"="preserve-sign,preserve-sign" }
