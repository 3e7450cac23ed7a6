#!/bin/sh
# llvm-spirv: crash on shufflevector(x, x) with <6 x float>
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
llvm_as_path=$(tool LLVM_AS 'version 22.' llvm-as-22 llvm-as) || exit 125
llvm_spirv_path=$(tool LLVM_SPIRV 'version 22.' llvm-spirv-22 llvm-spirv) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(<3 x float> addrspace(1)* %out, <6 x float> %x) {
  %v1 = shufflevector <6 x float> %x, <6 x float> %x, <3 x i32> <i32 0, i32 0, i32 0>
  store <3 x float> %v1, <3 x float> addrspace(1)* %out
  ret void
}

!spirv.ExecutionMode = !{!0}
!0 = !{void (<3 x float> addrspace(1)*, <6 x float>)* @f0, i32 4459, i32 32}
END-OF-FILE

"$llvm_as_path" 0-source.ll -o module.bc || exit 125
"$llvm_spirv_path" --spirv-ext=+SPV_KHR_float_controls module.bc -o 1-llvm-spirv.spv >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
grep -qF -e 'Assertion `CompCount ==' printed.txt && wrong "it fails with the same message"
cannot_tell "it fails in another way"
