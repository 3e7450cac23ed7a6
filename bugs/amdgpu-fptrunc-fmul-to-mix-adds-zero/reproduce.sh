#!/bin/sh
# AMDGPU: fptrunc(x * y) gives +0 instead of -0 for x = +0, y = -0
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

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define half @f0(float %x, float %y) {
  %v2 = fmul float %x, %y
  %v3 = fptrunc float %v2 to half
  ret half %v3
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
	v_fma_mixlo_f16 v0, v0, v1, 0
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f0, .Lfunc_end0-f0
                                        ; -- End function
	.set .Lf0.num_vgpr, 2
	.set .Lf0.num_agpr, 0
	.set .Lf0.numbered_sgpr, 32
	.set .Lf0.num_named_barrier, 0
	.set .Lf0.private_seg_size, 0
	.set .Lf0.uses_vcc, 0
	.set .Lf0.uses_flat_scratch, 0
	.set .Lf0.has_dyn_sized_stack, 0
	.set .Lf0.has_recursion, 0
	.set .Lf0.has_indirect_call, 0
	.section	.AMDGPU.csdata,"",@progbits
; Function info:
; codeLenInByte = 32
; TotalNumSgprs: 32
; NumVgprs: 2
; ScratchSize: 0
; MemoryBound: 0
	.text
	.p2alignl 7, 3214868480
	.fill 96, 4, 3214868480
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 2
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

"$llc_path" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx1200 0-source.ll -o 1-llc.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-llc.s | tee code.txt

code recorded-1-llc.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
