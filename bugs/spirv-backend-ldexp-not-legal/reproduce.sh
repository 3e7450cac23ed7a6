#!/bin/sh
# SPIR-V back end: crash on ldexp(x, y) with float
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
target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, i32 %y) {
  %v2 = call float @llvm.ldexp.f32.i32(float %x, i32 %y)
  store float %v2, float addrspace(1)* %out
  ret void
}

declare float @llvm.ldexp.f32.i32(float, i32)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float, i32)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float, i32)* @f0, i32 4459, i32 32}
END-OF-FILE

"$llc_path" -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls -filetype=obj 0-source.ll -o 1-llc.spv >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
grep -qF -e 'LLVM ERROR: unable to legalize instruction: %' printed.txt && wrong "it fails with the same message"
cannot_tell "it fails in another way"
