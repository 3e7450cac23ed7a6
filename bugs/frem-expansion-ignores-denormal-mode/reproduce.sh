#!/bin/sh
# AMDGPU: frem(x, 5.9604645e-8) gives 5.9604645e-8 instead of +0 for half x = 5.9604645e-8 (with dynamic)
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
        sed -i 's/"denormal-fp-math"="dynamic,dynamic"/denormal_fpenv(dynamic|dynamic)/' "$2"
        ! grep -q denormal-fp-math "$2" || cannot_tell "$2 has a mode that this release would ignore"
    else
        sed -i 's/denormal_fpenv(dynamic|dynamic)/"denormal-fp-math"="dynamic,dynamic"/' "$2"
    fi
}

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define half @f0(half %x) denormal_fpenv(dynamic|dynamic) {
  %v2 = frem half %x, 0xH0001
  ret half %v2
}
END-OF-FILE
cat >recorded-1-llc.s <<'END-OF-FILE'
	.amdgcn_target "amdgcn-amd-amdhsa-unknown-gfx803"
	.amdhsa_code_object_version 6
	.text
	.globl	f0                              ; -- Begin function f0
	.p2align	6
	.type	f0,@function
f0:                                     ; @f0
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_cvt_f32_f16_e64 v2, |v0|
	s_mov_b32 s6, 0x33800000
                                        ; implicit-def: $vgpr1
	v_cmp_nlt_f32_e32 vcc, s6, v2
	s_and_saveexec_b64 s[4:5], vcc
	s_xor_b64 s[4:5], exec, s[4:5]
; %bb.1:                                ; %frem.else
	v_and_b32_e32 v1, 0x8000, v0
	v_cmp_eq_f32_e32 vcc, s6, v2
	v_cndmask_b32_e32 v1, v0, v1, vcc
                                        ; implicit-def: $vgpr2
; %bb.2:                                ; %Flow15
	s_andn2_saveexec_b64 s[4:5], s[4:5]
	s_cbranch_execz .LBB0_8
; %bb.3:                                ; %frem.compute
	v_frexp_exp_i32_f32_e32 v3, v2
	v_frexp_mant_f32_e32 v1, v2
	v_ldexp_f32 v2, v1, 11
	v_add_u32_e32 v1, vcc, 23, v3
	v_cmp_lt_i32_e32 vcc, 11, v1
	s_and_saveexec_b64 s[6:7], vcc
	s_cbranch_execz .LBB0_7
; %bb.4:                                ; %frem.loop_body.preheader
	v_add_u32_e32 v1, vcc, 34, v3
	s_mov_b64 s[8:9], 0
.LBB0_5:                                ; %frem.loop_body
                                        ; =>This Inner Loop Header: Depth=1
	v_mov_b32_e32 v3, v2
	v_rndne_f32_e32 v2, v3
	v_sub_f32_e32 v2, v3, v2
	v_add_f32_e32 v4, 1.0, v2
	v_cmp_gt_f32_e32 vcc, 0, v2
	v_cndmask_b32_e32 v2, v2, v4, vcc
	v_add_u32_e32 v1, vcc, -11, v1
	v_cmp_gt_i32_e32 vcc, 12, v1
	s_or_b64 s[8:9], vcc, s[8:9]
	v_ldexp_f32 v2, v2, 11
	s_andn2_b64 exec, exec, s[8:9]
	s_cbranch_execnz .LBB0_5
; %bb.6:                                ; %Flow
	s_or_b64 exec, exec, s[8:9]
	v_mov_b32_e32 v2, v3
.LBB0_7:                                ; %Flow14
	s_or_b64 exec, exec, s[6:7]
	v_add_u32_e32 v1, vcc, -10, v1
	v_ldexp_f32 v1, v2, v1
	v_rndne_f32_e32 v2, v1
	v_sub_f32_e32 v1, v1, v2
	v_add_f32_e32 v2, 1.0, v1
	v_cmp_gt_f32_e32 vcc, 0, v1
	v_cndmask_b32_e32 v1, v1, v2, vcc
	s_movk_i32 s6, 0xffe8
	v_ldexp_f32 v1, v1, s6
	v_cvt_f16_f32_e32 v1, v1
	s_movk_i32 s6, 0x7fff
	v_bfi_b32 v1, s6, v1, v0
.LBB0_8:                                ; %Flow16
	s_or_b64 exec, exec, s[4:5]
	s_movk_i32 s4, 0x7c00
	v_mov_b32_e32 v2, 0x7e00
	v_cmp_nge_f16_e64 vcc, |v0|, s4
	v_cndmask_b32_e32 v0, v2, v1, vcc
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f0, .Lfunc_end0-f0
                                        ; -- End function
	.set .Lf0.num_vgpr, 5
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
; codeLenInByte = 252
; TotalNumSgprs: 34
; NumVgprs: 5
; ScratchSize: 0
; MemoryBound: 0
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 5
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.section	.AMDGPU.csdata,"",@progbits
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:  []
amdhsa.target:   amdgcn-amd-amdhsa-unknown-gfx803
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
END-OF-FILE

respell "$llc_path" 0-source.ll || exit 125
"$llc_path" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx803 0-source.ll -o 1-llc.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-llc.s | tee code.txt

code recorded-1-llc.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
