; verdict: miscompile
; source: https://github.com/llvm/llvm-project/pull/130988
; route: llc@V(-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a) | model
; seen-in: 14, 15, 16, 19, 20, 21
; not-in: 22
; input: 0x4e800000, 0x40400000
; expected: 0x3f800000
; observed: 0xc2000000
; why: frem is exact, and 2^30 leaves 1; it is computed as a - trunc(a / b) * b from a rounded quotient. 22 emits a loop instead. Judged from the assembly.

define float @f(float %a, float %b) {
  %r = frem float %a, %b
  ret float %r
}
