; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, float %y) {
  %1 = fneg ninf float %y
  %v3 = fmul ninf float %x, %1
  ret float %v3
}
