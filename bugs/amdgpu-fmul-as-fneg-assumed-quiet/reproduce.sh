#!/bin/sh
# AMDGPU: minimumnum(x * -1.0, -1.0) gives -NaN instead of -1.0 for x = sNaN (with flushing)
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
        sed -i 's/"denormal-fp-math"="preserve-sign,preserve-sign"/denormal_fpenv(preservesign|preservesign)/' "$2"
        ! grep -q denormal-fp-math "$2" || cannot_tell "$2 has a mode that this release would ignore"
    else
        sed -i 's/denormal_fpenv(preservesign|preservesign)/"denormal-fp-math"="preserve-sign,preserve-sign"/' "$2"
    fi
}

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define float @f0(float %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = fmul float %x, -1.0
  %v3 = call float @llvm.minimumnum.f32(float %v2, float -1.0)
  ret float %v3
}

declare float @llvm.minimumnum.f32(float, float)
END-OF-FILE
cat >recorded-1-llc.s <<'END-OF-FILE'
	.amdgcn_target "amdgcn-amd-amdhsa-unknown-gfx950"
	.amdhsa_code_object_version 6
	.text
	.globl	f0                              ; -- Begin function f0
	.p2align	6
	.type	f0,@function
f0:                                     ; @f0
; %bb.0:
	s_waitcnt vmcnt(0) expcnt(0) lgkmcnt(0)
	v_min_f32_e64 v0, -v0, -1.0
	s_setpc_b64 s[30:31]
.Lfunc_end0:
	.size	f0, .Lfunc_end0-f0
                                        ; -- End function
	.set .Lf0.num_vgpr, 1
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
; codeLenInByte = 16
; TotalNumSgprs: 38
; NumVgprs: 1
; NumAgprs: 0
; TotalNumVgprs: 1
; ScratchSize: 0
; MemoryBound: 0
	.text
	.p2alignl 6, 3212836864
	.fill 256, 4, 3212836864
	.section	.AMDGPU.gpr_maximums,"",@progbits
	.set amdgpu.max_num_vgpr, 1
	.set amdgpu.max_num_agpr, 0
	.set amdgpu.max_num_sgpr, 32
	.set amdgpu.max_num_named_barrier, 0
	.text
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.kernels:  []
amdhsa.target:   amdgcn-amd-amdhsa-unknown-gfx950
amdhsa.version:
  - 1
  - 2
...

	.end_amdgpu_metadata
END-OF-FILE

respell "$llc_path" 0-source.ll || exit 125
"$llc_path" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 0-source.ll -o 1-llc.s || exit 125

code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code 1-llc.s | tee code.txt

code recorded-1-llc.s | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
