; verdict: miscompile
; without-route: disputed
; source: https://github.com/llvm/llvm-project/issues/82937
; route: llc@V(-mtriple=amdgcn -mcpu=gfx90a) | model
; seen-in: 14, 15, 16
; not-in: 19, 20, 21, 22
; input: 0x7d00
; expected: a quiet NaN
; observed: 0x7d00
; why: canonicalize must quiet; it is dropped because a rounding feeds it, and then the rounding is dropped too, so the function only returns. Judged from the assembly.

define half @f(half %h) {
  %wide = fpext half %h to float
  %v = insertelement <2 x float> zeroinitializer, float %wide, i32 0
  %n = fptrunc <2 x float> %v to <2 x half>
  %e = extractelement <2 x half> %n, i32 0
  %r = call half @llvm.canonicalize.f16(half %e)
  ret half %r
}
declare half @llvm.canonicalize.f16(half)
