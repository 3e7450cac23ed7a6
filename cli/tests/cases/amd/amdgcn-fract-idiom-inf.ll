; verdict: miscompile
; source: https://github.com/llvm/llvm-project/pull/219515
; route: llc@V(-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a) | model
; seen-in: 19, 20, 21, 22
; not-in: 14, 15, 16
; input: 0x7f800000
; expected: 0x3f7fffff
; observed: 0xffc00000
; why: Inf - Inf is a quiet NaN, so minnum gives the constant; the whole idiom becomes v_fract_f32, which gives a NaN for Inf. Judged from the assembly.

define float @f(float %v) {
  %whole = call float @llvm.floor.f32(float %v)
  %part = fsub float %v, %whole
  %below1 = call float @llvm.minnum.f32(float %part, float 0x3FEFFFFFE0000000)
  %isnan = fcmp uno float %v, 0.0
  %r = select i1 %isnan, float %v, float %below1
  ret float %r
}
declare float @llvm.floor.f32(float)
declare float @llvm.minnum.f32(float, float)
