; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, i1 %y, float %z) {
  %v3 = select nnan nsz i1 %y, float 1.000000e+00, float %z
  %v4 = fdiv float %x, %v3
  ret float %v4
}
