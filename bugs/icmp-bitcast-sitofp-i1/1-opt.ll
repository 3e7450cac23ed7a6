; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i1 @f0(i1 %x) {
  ret i1 false
}
