#!/bin/sh
# InstCombine: pow(3.0517578e-5, x) gives 32768.0 instead of +inf in lane 0 for half x = -1.0 (with flushing)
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
cat >0-source.ll <<'END-OF-FILE'
define <2 x half> @f0(<2 x half> %x) denormal_fpenv(preservesign|preservesign) {
  %v2 = call <2 x half> @llvm.pow.v2f16(<2 x half> <half 0xH0200, half 0xH0200>, <2 x half> %x)
  ret <2 x half> %v2
}

declare <2 x half> @llvm.pow.v2f16(<2 x half>, <2 x half>)
END-OF-FILE
cat >recorded-1-opt.ll <<'END-OF-FILE'
; ModuleID = '0-source.ll'
source_filename = "0-source.ll"

; Function Attrs: denormal_fpenv(preservesign)
define <2 x half> @f0(<2 x half> %x) #0 {
  %mul = fmul <2 x half> %x, splat (half -1.500000e+01)
  %exp2 = call <2 x half> @llvm.exp2.v2f16(<2 x half> %mul)
  ret <2 x half> %exp2
}

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x half> @llvm.pow.v2f16(<2 x half>, <2 x half>) #1

; Function Attrs: nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none)
declare <2 x half> @llvm.exp2.v2f16(<2 x half>) #1

attributes #0 = { denormal_fpenv(preservesign) }
attributes #1 = { nocallback nocreateundeforpoison nofree nosync nounwind speculatable willreturn memory(none) }
END-OF-FILE

respell "$opt_path" 0-source.ll || exit 125
"$opt_path" '-passes=instcombine<no-verify-fixpoint>' -S 0-source.ll -o 1-opt.ll 2>/dev/null ||
    "$opt_path" -passes=instcombine -S 0-source.ll -o 1-opt.ll || exit 125

code() { grep -vE '^(;|source_filename|target |declare|$)' "$1"; }
code 1-opt.ll | tee code.txt

code recorded-1-opt.ll | cmp -s - code.txt && wrong "this is the code that gives the forbidden result"
# Releases differ in how they name values and spell constants, and in the attributes of intrinsics.
sed -i '/^attributes.*nocallback/d' recorded-1-opt.ll
nameless() { "$opt_path" -S -passes=strip "$1" 2>/dev/null | code -; }
(respell "$opt_path" recorded-1-opt.ll) 2>/dev/null
now=$(nameless 1-opt.ll) && [ "$now" = "$(nameless recorded-1-opt.ll)" ] && wrong "these are the instructions that give the forbidden result"
"$opt_path" -passes=verify -S 0-source.ll -o unchanged.ll && code unchanged.ll | cmp -s - code.txt && right "the function is as it was"

# What other versions wrote. Canonball has evaluated each.
case $(sed -n 's/;.*//; /^\(define\|[[:space:]]\)/p' code.txt | tr -s ' \t\n' ' ' | sed 's/^ //; s/ $//') in
'define <2 x half> @f0(<2 x half> %x) #0 { %mul = fmul <2 x half> %x, <half 0xHCB80, half 0xHCB80> %exp2 = call <2 x half> @llvm.exp2.v2f16(<2 x half> %mul) ret <2 x half> %exp2')
    wrong "this code is known to give the forbidden result" ;;
'define <2 x half> @f0(<2 x half> %x) #0 { %mul = fmul <2 x half> %x, splat (half 0xHCB80) %exp2 = call <2 x half> @llvm.exp2.v2f16(<2 x half> %mul) ret <2 x half> %exp2')
    wrong "this code is known to give the forbidden result" ;;
esac

# What the function in a file returns for the input, if that folds to a constant.
returned() { "$opt_path" -S -passes=instsimplify,simplifycfg,instsimplify 2>/dev/null | grep '^  ret '; }
constant() { echo "define <2 x half> @f() { ret <2 x half> $1 }" | returned; }
evaluate() {
    respell "$opt_path" "$1"
    case $(sed -E '/^define/!{ s/%x([^.[:alnum:]_]|$)/<half -1.0, half -1.0>\1/g }' "$1" | returned) in
    '') ;;
    "$(constant '<half 0xH7C00, half 0xH7C00>')") echo right ;;
    "$(constant '<half 32768.0, half 32768.0>')") echo wrong ;;
    esac
}
result=$(evaluate 1-opt.ll)
# That counts only if the same evaluation tells the source, or the recorded output, from this.
[ "$result" = wrong ] && [ "$(evaluate 0-source.ll)" = right ] && wrong "it gives the forbidden result"
# A flag can allow another result than the one that it folds to.
grep -qwE 'nnan|ninf|nsz|arcp|contract|afn|reassoc|fast' code.txt && result=
[ "$result" = right ] && [ "$(evaluate recorded-1-opt.ll)" = wrong ] && right "it gives a permitted result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
