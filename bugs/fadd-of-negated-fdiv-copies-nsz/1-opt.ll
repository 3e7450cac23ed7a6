; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, float %y) {
  %1 = fdiv nsz float %x, %y
  %v4 = fsub nsz float %x, %1
  ret float %v4
}
