; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define i32 @f0(half %x) {
  %v1 = fptosi half %x to i32
  ret i32 %v1
}
