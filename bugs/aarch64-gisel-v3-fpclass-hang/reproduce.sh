#!/bin/sh
# AArch64: hang on is.fpclass(bitcast(0), 0x2) with <3 x i1>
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

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define <3 x i1> @f0() {
  %v1 = bitcast <3 x i32> <i32 0, i32 0, i32 0> to <3 x float>
  %v2 = call <3 x i1> @llvm.is.fpclass.v3f32(<3 x float> %v1, i32 2)
  ret <3 x i1> %v2
}

declare <3 x i1> @llvm.is.fpclass.v3f32(<3 x float>, i32)
END-OF-FILE

timeout 10 "$llc_path" -O0 -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj 0-source.ll -o 1-llc.o
case $? in
0) right "it finishes" ;;
124) wrong "it does not finish in ten seconds" ;;
*) cannot_tell "it fails in another way" ;;
esac
