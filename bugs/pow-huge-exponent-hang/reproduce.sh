#!/bin/sh
# InstCombine: hang on pow(cos(x), -2652966094987175.5) with double (with afn)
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
define double @f0(double %x) {
  %v1 = call double @llvm.cos.f64(double %x)
  %v3 = call afn double @llvm.pow.f64(double %v1, double 0xC322D9B79B62BF4F)
  ret double %v3
}

declare double @llvm.cos.f64(double)
declare double @llvm.pow.f64(double, double)
END-OF-FILE

timeout 10 "$opt_path" '-passes=instcombine<no-verify-fixpoint>' -S 0-source.ll -o 1-opt.ll
case $? in
0) right "it finishes" ;;
124) wrong "it does not finish in ten seconds" ;;
*) cannot_tell "it fails in another way" ;;
esac
