#!/bin/sh
# spirv-cross or glslang: OpFOrdNotEqual(x, x) gives true instead of false for x = NaN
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
spirv_cross_path=$(tool SPIRV_CROSS '' spirv-cross) || exit 125
glslangvalidator_path=$(tool GLSLANGVALIDATOR 16.6.0 glslangValidator) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cp "$here/0-source.spv" 0-source.spv || exit 125
cp "$here/host.c" host.c || exit 125

"$spirv_cross_path" --vulkan-semantics 0-source.spv --output 1-spirv-cross.comp || exit 125
"$glslangvalidator_path" --target-env vulkan1.2 1-spirv-cross.comp -o 2-glslang.spv || exit 125
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libvulkan.so.1 -o host || exit 125
device=llvmpipe || exit 125
# DEVICE is part of a device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
[ -n "${DEVICE+set}${VK_ICD_FILENAMES-}${VK_DRIVER_FILES-}${OCL_ICD_VENDORS-}" ] || export DRIVER_VERSION=26.2.3 || exit 125

./host "${DEVICE-$device}" 2-glslang.spv
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
