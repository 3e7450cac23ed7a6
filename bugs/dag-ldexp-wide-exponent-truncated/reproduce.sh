#!/bin/sh
# X86: ldexp(x, y) gives -0.5 instead of -inf for double x = -1.0, i64 y = 9223372036854775807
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
define double @f0(double %x, i64 %y) {
  %v2 = call double @llvm.ldexp.f64.i64(double %x, i64 %y)
  ret double %v2
}

declare double @llvm.ldexp.f64.i64(double, i64)
END-OF-FILE
cat >harness.ll <<'END-OF-FILE'
define void @call_f64_f64_i64(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %cell0 = bitcast i8* %at0 to double*
  %arg0 = load double, double* %cell0, align 1
  %at1 = getelementptr i8, i8* %in, i64 8
  %cell1 = bitcast i8* %at1 to i64*
  %arg1 = load i64, i64* %cell1, align 1
  %callee = bitcast i8* %program to double (double, i64)*
  %result = call double %callee(double %arg0, i64 %arg1)
  %cell = bitcast i8* %out to double*
  store double %result, double* %cell, align 1
  ret void
}
END-OF-FILE
cat >main.c <<'END-OF-FILE'
/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
#include <stdint.h>
#include <stdio.h>

/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void f0(void);
void call_f64_f64_i64(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { 0x00, 0x00, 0x00, 0x00, 0x00, 0x00, 0xf0, 0xbf, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0xff, 0x7f, 0 };
static _Alignas(128) unsigned char result[8];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0xfff0000000000000, 0xfff0000000000000, 1 },
};

static int is_wrong(int lane, uint64_t bits) {
    int is_permitted = 0;
    for (size_t at = 0; at < sizeof permitted / sizeof *permitted; at++)
        is_permitted |= permitted[at].lane == lane && permitted[at].first <= bits && bits <= permitted[at].last
            && (bits - permitted[at].first) % permitted[at].step == 0;
    printf("lane %d: 0x%016llx, %s\n", lane, (unsigned long long)bits, is_permitted ? "permitted" : "WRONG");
    return !is_permitted;
}

int main(void) {
    call_f64_f64_i64(f0, arguments, result);

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 64; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}
END-OF-FILE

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
