; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %1 = fsub ninf float %x, %x
  %v3 = fadd ninf float %1, 0.000000e+00
  ret float %v3
}
