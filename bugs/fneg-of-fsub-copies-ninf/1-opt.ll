; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v2 = fsub ninf nsz float %x, %x
  ret float %v2
}
