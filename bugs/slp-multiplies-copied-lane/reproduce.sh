#!/bin/sh
# slp-vectorizer: extractelement, fmul, insertelement can give -NaN instead of NaN in lane 1 for x = NaN, y = NaN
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
define <4 x float> @f0(<4 x float> %x, float %y) {
  %v2 = fmul <4 x float> %x, %x
  %v3 = insertelement <4 x float> %v2, float %y, i32 1
  ret <4 x float> %v3
}
END-OF-FILE
cat >recorded-1-opt.ll <<'END-OF-FILE'
; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

define <4 x float> @f0(<4 x float> %x, float %y) {
  %1 = insertelement <4 x float> %x, float %y, i32 1
  %2 = shufflevector <4 x float> %x, <4 x float> <float poison, float 1.000000e+00, float poison, float poison>, <4 x i32> <i32 0, i32 5, i32 2, i32 3>
  %3 = fmul <4 x float> %1, %2
  ret <4 x float> %3
}
END-OF-FILE

"$opt_path" -passes=scalarizer,slp-vectorizer -S 0-source.ll -o 1-opt.ll || exit 125

code() { grep -vE '^(;|source_filename|target |declare|$)' "$1"; }
code 1-opt.ll | tee code.txt

code recorded-1-opt.ll | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
# Releases differ in how they name values and spell constants, and in the attributes of intrinsics.
sed -i '/^attributes.*nocallback/d' recorded-1-opt.ll
nameless() { "$opt_path" -S -passes=strip "$1" 2>/dev/null | code -; }
now=$(nameless 1-opt.ll) && [ "$now" = "$(nameless recorded-1-opt.ll)" ] && wrong "these are the instructions that give the forbidden result"
"$opt_path" -passes=verify -S 0-source.ll -o unchanged.ll && code unchanged.ll | cmp -s - code.txt && right "the function is as it was"

# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
'define <4 x float> @f0(<4 x float> %x, float %y) { %1 = insertelement <4 x float> %x, float %y, i64 1 %2 = shufflevector <4 x float> %x, <4 x float> <float poison, float 1.000000e+00, float poison, float poison>, <4 x i32> <i32 0, i32 5, i32 2, i32 3> %3 = fmul <4 x float> %1, %2 ret <4 x float> %3')
    wrong "this code is known to give the forbidden result" ;;
'define <4 x float> @f0(<4 x float> %x, float %y) { %x.i0 = extractelement <4 x float> %x, i64 0 %v2.i0 = fmul float %x.i0, %x.i0 %x.i2 = extractelement <4 x float> %x, i64 2 %v2.i2 = fmul float %x.i2, %x.i2 %x.i3 = extractelement <4 x float> %x, i64 3 %v2.i3 = fmul float %x.i3, %x.i3 %v3.upto0 = insertelement <4 x float> poison, float %v2.i0, i64 0 %v3.upto1 = insertelement <4 x float> %v3.upto0, float %y, i64 1 %v3.upto2 = insertelement <4 x float> %v3.upto1, float %v2.i2, i64 2 %v3 = insertelement <4 x float> %v3.upto2, float %v2.i3, i64 3 ret <4 x float> %v3')
    right "this code is known to give permitted results" ;;
'define <4 x float> @f0(<4 x float> %x, float %y) { %x.i0 = extractelement <4 x float> %x, i64 0 %v2.i0 = fmul float %x.i0, %x.i0 %1 = shufflevector <4 x float> %x, <4 x float> poison, <2 x i32> <i32 2, i32 3> %2 = fmul <2 x float> %1, %1 %v3.upto0 = insertelement <4 x float> poison, float %v2.i0, i64 0 %v3.upto1 = insertelement <4 x float> %v3.upto0, float %y, i64 1 %3 = shufflevector <2 x float> %2, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 poison, i32 poison> %v31 = shufflevector <4 x float> %v3.upto1, <4 x float> %3, <4 x i32> <i32 0, i32 1, i32 4, i32 5> ret <4 x float> %v31')
    right "this code is known to give permitted results" ;;
'define <4 x float> @f0(<4 x float> %x, float %y) { %x.i0 = extractelement <4 x float> %x, i32 0 %v2.i0 = fmul float %x.i0, %x.i0 %x.i2 = extractelement <4 x float> %x, i32 2 %x.i3 = extractelement <4 x float> %x, i32 3 %1 = insertelement <2 x float> poison, float %x.i2, i32 0 %2 = insertelement <2 x float> %1, float %x.i3, i32 1 %3 = fmul <2 x float> %2, %2 %v3.upto0 = insertelement <4 x float> poison, float %v2.i0, i32 0 %v3.upto1 = insertelement <4 x float> %v3.upto0, float %y, i32 1 %4 = shufflevector <2 x float> %3, <2 x float> poison, <4 x i32> <i32 0, i32 1, i32 undef, i32 undef> %v31 = shufflevector <4 x float> %v3.upto1, <4 x float> %4, <4 x i32> <i32 0, i32 1, i32 4, i32 5> ret <4 x float> %v31')
    right "this code is known to give permitted results" ;;
esac

# What the function in a file returns for the input, if that folds to a constant.
returned() { "$opt_path" -S -passes=instsimplify,simplifycfg,instsimplify 2>/dev/null | grep '^  ret '; }
constant() { echo "define <4 x float> @f() { ret <4 x float> $1 }" | returned; }
evaluate() {
    case $(sed -E '/^define/!{ s/%x([^.[:alnum:]_]|$)/<float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>\1/g; s/%y([^.[:alnum:]_]|$)/0x7FF8000000000000\1/g }' "$1" | returned) in
    '') ;;
    "$(constant '<float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000, float 0x7FF8000000000000>')") echo right ;;
    "$(constant '<float 0xFFF8000000000000, float 0xFFF8000000000000, float 0xFFF8000000000000, float 0xFFF8000000000000>')") echo wrong ;;
    esac
}
result=$(evaluate 1-opt.ll)
# That counts only if the same evaluation tells the source, or the recorded output, from this.
[ "$result" = wrong ] && [ "$(evaluate 0-source.ll)" = right ] && wrong "it gives the forbidden result"
# A flag can allow another result than the one that it folds to.
grep -qwE 'nnan|ninf|nsz|arcp|contract|afn|reassoc|fast' code.txt && result=
[ "$result" = right ] && [ "$(evaluate recorded-1-opt.ll)" = wrong ] && right "it gives a permitted result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
