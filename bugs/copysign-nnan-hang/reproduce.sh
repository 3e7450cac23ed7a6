#!/bin/sh
# InstCombine: hang on copysign(copysign(y, x) * y, copysign(y, x)) with float (with nnan)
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
opt_path=$(tool OPT 'version 23.' opt-23 opt) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
define float @f0(float nofpclass(pinf pzero psub pnorm) %x, float %y) {
  %v2 = call nnan float @llvm.copysign.f32(float %y, float %x)
  %v3 = fmul float %v2, %y
  %v4 = call float @llvm.copysign.f32(float %v3, float %v2)
  ret float %v4
}

declare float @llvm.copysign.f32(float, float)
END-OF-FILE

timeout 10 "$opt_path" '-passes=instcombine<no-verify-fixpoint>' -S 0-source.ll -o 1-opt.ll
case $? in
0) right "it finishes" ;;
124) wrong "it does not finish in ten seconds" ;;
*) cannot_tell "it fails in another way" ;;
esac
