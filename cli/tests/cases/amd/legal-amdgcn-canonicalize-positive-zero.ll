; verdict: agree
; source: no public report seen
; route: llc@V(-mtriple=amdgcn-amd-amdhsa -mcpu=gfx90a) | model
; seen-in: 14, 15, 16, 19, 20, 21, 22
; not-in: none
; input: none
; expected: either zero
; observed: 0x00000000
; why: canonicalize keeps the sign and positive-zero gives +0, so both are permitted. Judged from the assembly.

define float @f() "denormal-fp-math"="positive-zero,positive-zero" {
  %r = call float @llvm.canonicalize.f32(float 0xB6E0000000000000)
  ret float %r
}
declare float @llvm.canonicalize.f32(float)
