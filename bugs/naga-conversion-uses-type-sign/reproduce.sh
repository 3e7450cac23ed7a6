#!/bin/sh
# naga: OpConvertSToF(x) gives 4294967296.0 instead of -1.0 for 32-bit x = -1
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
naga_path=$(tool NAGA 30.0.1 naga) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cp "$here/0-source.spv" 0-source.spv || exit 125
cp "$here/1-naga.spv" recorded-1-naga.spv || exit 125
cp "$here/host.c" host.c || exit 125

"$naga_path" 0-source.spv module.wgsl || exit 125
"$naga_path" -g module.wgsl 1-naga.spv || exit 125

code() { "${SPIRV_DIS:-spirv-dis}" --no-header "$1" | grep -vE 'OpName|OpSource'; }
code 1-naga.spv | tee code.txt

cmp -s -i 20 1-naga.spv recorded-1-naga.spv && wrong "this is the module that gives the forbidden result"
cmp -s -i 20 1-naga.spv 0-source.spv && right "the module is as it was"

# What the shader in a file gives on a device. DEVICE is part of its name.
"${CC:-cc}" host.c ${LDFLAGS:-} -l:libvulkan.so.1 -o host
evaluate() {
    ./host "${DEVICE-}" "$1" >"$1.txt" 2>&1
    case $? in 0) echo right ;; 1) echo wrong ;; esac
}
result=$(evaluate 1-naga.spv)
cat 1-naga.spv.txt
# That counts only if the same evaluation tells the source, or the recorded output, from this.
[ "$result" = wrong ] && [ "$(evaluate 0-source.spv)" = right ] && wrong "it gives the forbidden result"
[ "$result" = right ] && [ "$(evaluate recorded-1-naga.spv)" = wrong ] && right "it gives a permitted result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
