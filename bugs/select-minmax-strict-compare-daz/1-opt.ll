; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

; Function Attrs: denormal_fpenv(preservesign)
define float @f0(float %x) #0 {
  %1 = fcmp ogt float %x, 0.000000e+00
  %v41 = select i1 %1, float %x, float 0.000000e+00
  ret float %v41
}

attributes #0 = { denormal_fpenv(preservesign) }
