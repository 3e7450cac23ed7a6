#!/bin/sh
# InstCombine: select(y, z, z / x) can give -inf instead of +inf for x = +0, y = false, z = 1.1754944e-38 (with nsz)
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
define float @f0(float %x, i1 %y, float nofpclass(nan) %z) {
  %v3 = fdiv float %z, %x
  %v4 = select nsz i1 %y, float %z, float %v3
  ret float %v4
}
END-OF-FILE
cat >recorded-1-opt.ll <<'END-OF-FILE'
; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define float @f0(float %x, i1 %y, float nofpclass(nan) %z) {
  %v3 = select nsz i1 %y, float 1.000000e+00, float %x
  %v4 = fdiv float %z, %v3
  ret float %v4
}
END-OF-FILE

"$opt_path" '-passes=instcombine<no-verify-fixpoint>' -S 0-source.ll -o 1-opt.ll 2>/dev/null ||
    "$opt_path" -passes=instcombine -S 0-source.ll -o 1-opt.ll || exit 125

code() { grep -vE '^(;|source_filename|target |declare|$)' "$1"; }
code 1-opt.ll | tee code.txt

code recorded-1-opt.ll | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
# Releases differ in how they name values and spell constants, and in the attributes of intrinsics.
sed -i '/^attributes.*nocallback/d' recorded-1-opt.ll
nameless() { "$opt_path" -S -passes=strip "$1" 2>/dev/null | code -; }
now=$(nameless 1-opt.ll) && [ "$now" = "$(nameless recorded-1-opt.ll)" ] && wrong "these are the instructions that give the forbidden result"
"$opt_path" -passes=verify -S 0-source.ll -o unchanged.ll && code unchanged.ll | cmp -s - code.txt && right "the function is as it was"

# What the function in a file returns for the input, if that folds to a constant.
returned() { "$opt_path" -S -passes=instsimplify,simplifycfg,instsimplify 2>/dev/null | grep '^  ret '; }
constant() { echo "define float @f() { ret float $1 }" | returned; }
evaluate() {
    case $(sed -E '/^define/!{ s/%x([^.[:alnum:]_]|$)/0.0\1/g; s/%y([^.[:alnum:]_]|$)/false\1/g; s/%z([^.[:alnum:]_]|$)/0x3810000000000000\1/g }' "$1" | returned) in
    '') ;;
    "$(constant '0x7FF0000000000000')") echo right ;;
    "$(constant '0xFFF0000000000000')") echo wrong ;;
    esac
}
result=$(evaluate 1-opt.ll)
# That counts only if the same evaluation tells the source, or the recorded output, from this.
[ "$result" = wrong ] && [ "$(evaluate 0-source.ll)" = right ] && wrong "it gives the forbidden result"
# A flag can allow another result than the one that it folds to.
grep -qwE 'nnan|ninf|nsz|arcp|contract|afn|reassoc|fast' code.txt && result=
[ "$result" = right ] && right "it gives a permitted result, and has no flag that allows another"
[ "$result" = right ] && [ "$(evaluate recorded-1-opt.ll)" = wrong ] && right "it gives a permitted result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
