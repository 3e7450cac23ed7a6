#!/bin/sh
# PoCL: floor(OpSelect(x, 1.0, -0.0)) gives +0 instead of 1.0 in lane 1 for x = <false, true, false>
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
llvm_as_path=$(tool LLVM_AS 'version 19.' llvm-as-19 llvm-as) || exit 125
llvm_spirv_path=$(tool LLVM_SPIRV 'version 19.' llvm-spirv-19 llvm-spirv) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cp "$here/0-source.ll" 0-source.ll || exit 125
cp "$here/host.c" host.c || exit 125

"$llvm_as_path" 0-source.ll -o module.bc || exit 125
"$llvm_spirv_path" --spirv-ext=+SPV_KHR_float_controls module.bc -o 1-llvm-spirv.spv || exit 125
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libOpenCL.so.1 -o host || exit 125
device='cpu-skylake-avx512-Intel(R) Xeon(R) Processor @ 2.00GHz' || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=7.1 || exit 125

./host "${DEVICE-$device}" 1-llvm-spirv.spv
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
