#!/bin/sh
# AMDGPU: fptrunc(x) gives 9.1835e-41 instead of +0 for double x = 4.591774807899561e-41 (with ieee,dynamic)
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }

# tool VARIABLE VERSION NAME...: the build that the variable names, or else the first NAME that has that version.
tool() {
    variable=$1 version=$2 path=$(printenv "$1")
    shift 2
    for name; do
        case $(command -v "$name" && "$name" --version 2>&1 </dev/null) in /*"$version"*) path=${path:-$name} ;; esac
    done
    [ -n "$path" ] || cannot_tell "the build that showed this ($version) is not on the path; set $variable to the one to try"
    path=$(command -v "$path") || cannot_tell "$variable names no program"
    case $path in /*) ;; *) path=$PWD/$path ;; esac
    echo "$path: $("$path" --version 2>&1 </dev/null | grep -m 1 '[0-9]\.[0-9]')" >&2
    echo "$path"
}
llc_path=$(tool LLC 'version 23.' llc-23 llc) || exit 125

# respell TOOL FILE: LLVM 23 spells a denormal mode in a new way, and silently ignores the old one.
respell() {
    if echo 'declare void @f() denormal_fpenv(ieee)' | "$1" -o /dev/null 2>/dev/null; then
        sed -i 's/"denormal-fp-math"="ieee,dynamic"/denormal_fpenv(ieee|dynamic)/' "$2"
        ! grep -q denormal-fp-math "$2" || cannot_tell "$2 has a mode that this release would ignore"
    else
        sed -i 's/denormal_fpenv(ieee|dynamic)/"denormal-fp-math"="ieee,dynamic"/' "$2"
    fi
}

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define bfloat @f0(double %x) denormal_fpenv(ieee|dynamic) {
  %v1 = fptrunc double %x to bfloat
  ret bfloat %v1
}
END-OF-FILE
cat >recorded-1-llc.s <<'END-OF-FILE'
	.amdgcn_target "amdgcn-amd-amdhsa-unknown-gfx1200"
	.amdhsa_code_object_version 6
	.text
	.globl	f0                              ; -- Begin function f0
	.p2align	7
	.type	f0,@function
f0:                                     ; @f0
; %bb.0:
	s_wait_loadcnt_dscnt 0x0
	s_wait_expcnt 0x0
	s_wait_samplecnt 0x0
	s_wait_bvhcnt 0x0
	s_wait_kmcnt 0x0
	v_cvt_f32_f64_e32 v4, v[0:1]
	s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_cvt_f64_f32_e32 v[2:3], v4
	v_cmp_gt_f64_e64 s0, |v[0:1]|, |v[2:3]|
	v_cmp_nlg_f64_e32 vcc_lo, v[0:1], v[2:3]
	s_wait_alu depctr_va_sdst(0)
	s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1)
	v_cndmask_b32_e64 v2, -1, 1, s0
	v_add_nc_u32_e32 v2, v4, v2
	v_and_b32_e32 v5, 1, v4
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_4) | instid1(VALU_DEP_2)
	v_cmp_eq_u32_e64 s0, 1, v5
	s_or_b32 vcc_lo, vcc_lo, s0
	s_wait_alu depctr_sa_sdst(0)
	v_cndmask_b32_e32 v2, v2, v4, vcc_lo
	v_cmp_u_f64_e32 vcc_lo, v[0:1], v[0:1]
	v_bfe_u32 v3, v2, 16, 1
	s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_1)
	v_add3_u32 v3, v3, v2, 0x7fff
	v_or_b32_e32 v2, 0x400000, v2
	s_wait_alu depctr_va_vcc(0)
	v_cndmask_b32_e32 v0, v3, v2, vcc_lo
	s_delay_alu instid0(VALU_DEP_1)
	v_mov_b16_e32 v0.l, v0.h
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f0, .Lfunc_end0-f0
                                        ; -- End function
	.set .Lf0.num_vgpr, 6
	.set .Lf0.num_agpr, 0
	.set .Lf0.numbered_sgpr, 32
	.set .Lf0.num_named_barrier, 0
	.set .Lf0.private_seg_size, 0
	.set .Lf0.uses_vcc, 1
	.set .Lf0.uses_flat_scratch, 0
	.set .Lf0.has_dyn_sized_stack, 0
	.set .Lf0.has_recursion, 0
	.set .Lf0.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 148
; TotalNumSgprs: 34
; NumVgprs: 6
; ScratchSize: 0
; MemoryBound: 0
	.text
	.p2alignl 7, 3214868480
	.fill 96, 4, 3214868480
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 6
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:  []
amdhsa.target:   amdgcn-amd-amdhsa-unknown-gfx1200
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
END-OF-FILE

respell "$llc_path" 0-source.ll || exit 125
"$llc_path" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 0-source.ll -o 1-llc.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-llc.s | tee code.txt

code recorded-1-llc.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"

# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
's_wait_loadcnt_dscnt 0x0 s_wait_expcnt 0x0 s_wait_samplecnt 0x0 s_wait_bvhcnt 0x0 s_wait_kmcnt 0x0 v_cvt_f32_f64_e64 v4, |v[0:1]| s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) v_cvt_f64_f32_e32 v[2:3], v4 v_and_b32_e32 v5, 1, v4 v_cmp_eq_u32_e32 vcc_lo, 1, v5 s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cmp_gt_f64_e64 s1, |v[0:1]|, v[2:3] v_cmp_nlg_f64_e64 s0, |v[0:1]|, v[2:3] v_cndmask_b32_e64 v2, -1, 1, s1 s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1) s_or_b32 vcc_lo, s0, vcc_lo v_add_nc_u32_e32 v2, v4, v2 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cndmask_b32_e32 v2, v2, v4, vcc_lo v_cmp_u_f64_e32 vcc_lo, v[0:1], v[0:1] v_and_or_b32 v3, 0x80000000, v1, v2 v_bfe_u32 v2, v2, 16, 1 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) v_add3_u32 v2, v2, v3, 0x7fff v_or_b32_e32 v3, 0x400000, v3 v_cndmask_b32_e32 v0, v2, v3, vcc_lo s_delay_alu instid0(VALU_DEP_1) v_lshrrev_b32_e32 v0, 16, v0 s_setpc_b64 s[30:31]')
    wrong "this code is known to give the forbidden result" ;;
's_wait_loadcnt_dscnt 0x0 s_wait_expcnt 0x0 s_wait_samplecnt 0x0 s_wait_bvhcnt 0x0 s_wait_kmcnt 0x0 v_cvt_f32_f64_e64 v4, |v[0:1]| s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) v_cvt_f64_f32_e32 v[2:3], v4 v_and_b32_e32 v5, 1, v4 v_cmp_eq_u32_e32 vcc_lo, 1, v5 s_delay_alu instid0(VALU_DEP_3) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cmp_gt_f64_e64 s1, |v[0:1]|, v[2:3] v_cmp_nlg_f64_e64 s0, |v[0:1]|, v[2:3] v_cndmask_b32_e64 v2, -1, 1, s1 s_delay_alu instid0(VALU_DEP_2) | instskip(NEXT) | instid1(VALU_DEP_1) s_or_b32 vcc_lo, s0, vcc_lo v_add_nc_u32_e32 v2, v4, v2 s_wait_alu 0xfffe s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cndmask_b32_e32 v2, v2, v4, vcc_lo v_cmp_u_f64_e32 vcc_lo, v[0:1], v[0:1] v_and_or_b32 v3, 0x80000000, v1, v2 v_bfe_u32 v2, v2, 16, 1 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) v_add3_u32 v2, v2, v3, 0x7fff v_or_b32_e32 v3, 0x400000, v3 v_cndmask_b32_e32 v0, v2, v3, vcc_lo s_delay_alu instid0(VALU_DEP_1) v_lshrrev_b32_e32 v0, 16, v0 s_setpc_b64 s[30:31]')
    wrong "this code is known to give the forbidden result" ;;
's_wait_loadcnt_dscnt 0x0 s_wait_expcnt 0x0 s_wait_samplecnt 0x0 s_wait_bvhcnt 0x0 s_wait_kmcnt 0x0 v_cvt_f32_f64_e32 v4, v[0:1] s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cvt_f64_f32_e32 v[2:3], v4 v_and_b32_e32 v5, 1, v4 v_cmp_gt_f64_e64 s0, |v[0:1]|, |v[2:3]| v_cmp_nlg_f64_e32 vcc_lo, v[0:1], v[2:3] s_wait_alu 0xf1ff s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cndmask_b32_e64 v2, -1, 1, s0 v_cmp_eq_u32_e64 s0, 1, v5 v_add_nc_u32_e32 v2, v4, v2 s_or_b32 vcc_lo, vcc_lo, s0 s_wait_alu 0xfffe s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cndmask_b32_e32 v2, v2, v4, vcc_lo v_cmp_u_f64_e32 vcc_lo, v[0:1], v[0:1] v_bfe_u32 v3, v2, 16, 1 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_1) v_add3_u32 v3, v3, v2, 0x7fff v_or_b32_e32 v2, 0x400000, v2 s_wait_alu 0xfffd v_cndmask_b32_e32 v0, v3, v2, vcc_lo s_delay_alu instid0(VALU_DEP_1) v_lshrrev_b32_e32 v0, 16, v0 s_setpc_b64 s[30:31]')
    wrong "this code is known to give the forbidden result" ;;
's_wait_loadcnt_dscnt 0x0 s_wait_expcnt 0x0 s_wait_samplecnt 0x0 s_wait_bvhcnt 0x0 s_wait_kmcnt 0x0 v_cvt_f32_f64_e32 v4, v[0:1] s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cvt_f64_f32_e32 v[2:3], v4 v_and_b32_e32 v5, 1, v4 v_cmp_gt_f64_e64 s0, |v[0:1]|, |v[2:3]| v_cmp_nlg_f64_e32 vcc_lo, v[0:1], v[2:3] s_wait_alu depctr_va_sdst(0) s_delay_alu instid0(VALU_DEP_2) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cndmask_b32_e64 v2, -1, 1, s0 v_cmp_eq_u32_e64 s0, 1, v5 v_add_nc_u32_e32 v2, v4, v2 s_or_b32 vcc_lo, vcc_lo, s0 s_wait_alu depctr_sa_sdst(0) s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_2) v_cndmask_b32_e32 v2, v2, v4, vcc_lo v_cmp_u_f64_e32 vcc_lo, v[0:1], v[0:1] v_bfe_u32 v3, v2, 16, 1 s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_1) v_add3_u32 v3, v3, v2, 0x7fff v_or_b32_e32 v2, 0x400000, v2 s_wait_alu depctr_va_vcc(0) v_cndmask_b32_e32 v0, v3, v2, vcc_lo s_delay_alu instid0(VALU_DEP_1) v_lshrrev_b32_e32 v0, 16, v0 s_setpc_b64 s[30:31]')
    wrong "this code is known to give the forbidden result" ;;
esac
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
