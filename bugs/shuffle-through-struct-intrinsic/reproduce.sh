#!/bin/sh
# InstCombine: crash on frexp.exponent(shufflevector(x, x)) with <3 x float>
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
opt_path=$(tool OPT 'version 22.' opt-22 opt) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define <3 x i32> @f0(<3 x float> %x) {
  %v1 = shufflevector <3 x float> %x, <3 x float> %x, <3 x i32> <i32 4, i32 1, i32 0>
  %v2.pair = call { <3 x float>, <3 x i32> } @llvm.frexp.v3f32.v3i32(<3 x float> %v1)
  %v2 = extractvalue { <3 x float>, <3 x i32> } %v2.pair, 1
  ret <3 x i32> %v2
}

declare { <3 x float>, <3 x i32> } @llvm.frexp.v3f32.v3i32(<3 x float>)
END-OF-FILE

"$opt_path" '-passes=instcombine<no-verify-fixpoint>' -S 0-source.ll -o 1-opt.ll >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
grep -qF -e 'LLVM ERROR: Broken module found, compilation aborted!' printed.txt && wrong "it fails with the same message"
cannot_tell "it fails in another way"
