; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v2 = fcmp ogt float %x, 0.000000e+00
  %v3 = select i1 %v2, float 0.000000e+00, float %x
  ret float %v3
}
