#!/bin/sh
# X86: crash on frexp.exponent(x) with <2 x half>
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
define <2 x i32> @f0(<2 x half> %x) {
  %v1.pair = call { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half> %x)
  %v1 = extractvalue { <2 x half>, <2 x i32> } %v1.pair, 1
  ret <2 x i32> %v1
}

declare { <2 x half>, <2 x i32> } @llvm.frexp.v2f16.v2i32(<2 x half>)
END-OF-FILE

"$llc_path" -mattr=+avx512f -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic -filetype=obj 0-source.ll -o 1-llc.o >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
grep -qF -e 'LLVM ERROR: Cannot emit physreg copy instruction' printed.txt && wrong "it fails with the same message"
cannot_tell "it fails in another way"
