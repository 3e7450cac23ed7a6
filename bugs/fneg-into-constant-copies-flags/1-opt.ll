; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x) {
  %v3 = fmul arcp float %x, 0xC0D0020040000000
  ret float %v3
}
