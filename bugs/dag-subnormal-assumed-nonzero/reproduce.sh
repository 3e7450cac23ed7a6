#!/bin/sh
# X86: maximum(x, 1e-45) gives -0 instead of +0 for x = -0 (with flushing)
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
cp "$here/harness.ll" harness.ll || exit 125
cp "$here/main.c" main.c || exit 125

respell "$llc_path" 0-source.ll || exit 125
"$llc_path" -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic -filetype=obj 0-source.ll -o 1-llc.o || exit 125
"$llc_path" -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic 0-source.ll -o code.s || exit 125
"$llc_path" -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic -filetype=obj harness.ll -o harness.o || exit 125
grep '^[[:space:]][[:space:]]*[a-z]' code.s
"${CC:-cc}" main.c harness.o 1-llc.o -lm -o main || exit 125

./main
case $? in
0) right "the code gives a permitted result" ;;
1) wrong "the code gives a forbidden result" ;;
*) cannot_tell "the code does not run here" ;;
esac
