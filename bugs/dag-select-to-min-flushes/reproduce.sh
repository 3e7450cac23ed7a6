#!/bin/sh
# NVPTX: select(fcmp olt(x, 1.0), x, 1.0) gives +0 instead of 1e-45 for x = 1e-45 (with flushing)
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
llc_path=$(tool LLC 'version 22.' llc-22 llc) || exit 125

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
cp "$here/0-source.ll" 0-source.ll || exit 125
cp "$here/1-llc.ptx" recorded-1-llc.ptx || exit 125

respell "$llc_path" 0-source.ll || exit 125
"$llc_path" -mtriple=nvptx64-nvidia-cuda -mcpu=sm_80 0-source.ll -o 1-llc.ptx || exit 125

code() { sed -n 's/ *\/\/.*//; /^\t[a-z@]/p' "$1"; }
code 1-llc.ptx | tee code.txt

code recorded-1-llc.ptx | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"

# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
'ld.param.f32 %f1, [f0_param_0] min.ftz.f32 %f2, %f1, 0f3F800000 st.param.f32 [func_retval0], %f2 ret')
    wrong "this code is known to give the forbidden result" ;;
'ld.param.f32 %f1, [f0_param_0] min.ftz.f32 %f2, %f1, 0f3F800000 st.param.f32 [func_retval0+0], %f2 ret')
    wrong "this code is known to give the forbidden result" ;;
esac
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
