#!/bin/sh
# RISC-V: hang on fptoui sat(x) with <2 x float>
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
define <2 x i1> @f0(<2 x float> %x) {
  %v1 = call <2 x i1> @llvm.fptoui.sat.v2i1.v2f32(<2 x float> %x)
  ret <2 x i1> %v1
}

declare <2 x i1> @llvm.fptoui.sat.v2i1.v2f32(<2 x float>)
END-OF-FILE

timeout 10 "$llc_path" -mattr=+m,+a,+f,+d,+c -mattr=+v -mtriple=riscv64-linux-gnu -relocation-model=pic -target-abi=lp64d -filetype=obj 0-source.ll -o 1-llc.o
case $? in
0) right "it finishes" ;;
124) wrong "it does not finish in ten seconds" ;;
*) cannot_tell "it fails in another way" ;;
esac
