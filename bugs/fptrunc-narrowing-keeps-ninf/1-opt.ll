; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v3 = fadd ninf float %x, %x
  ret float %v3
}
