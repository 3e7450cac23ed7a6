#!/bin/sh
# AMDGPU: crash on minnum(x, <-3.0517578e-5 sNaN(0x7c01)>) with <2 x half> (with flushing, preserve-sign,ieee)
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
        sed -i 's/"denormal-fp-math"="preserve-sign,ieee"/denormal_fpenv(preservesign|ieee)/' "$2"
        ! grep -q denormal-fp-math "$2" || cannot_tell "$2 has a mode that this release would ignore"
    else
        sed -i 's/denormal_fpenv(preservesign|ieee)/"denormal-fp-math"="preserve-sign,ieee"/' "$2"
    fi
}

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define <2 x half> @f0(<2 x half> %x) denormal_fpenv(preservesign|ieee) {
  %v2 = call <2 x half> @llvm.minnum.v2f16(<2 x half> %x, <2 x half> <half 0xH8200, half 0xH7C01>)
  ret <2 x half> %v2
}

declare <2 x half> @llvm.minnum.v2f16(<2 x half>, <2 x half>)
END-OF-FILE

respell "$llc_path" 0-source.ll || exit 125
"$llc_path" -mtriple=amdgcn-amd-amdhsa -mcpu=gfx950 0-source.ll -o 1-llc.s >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
grep -qF -e ". Running pass 'AMDGPU DAG->DAG Pattern Instruction Selection' on function '@f" printed.txt && wrong "it fails with the same message"
cannot_tell "it fails in another way"
