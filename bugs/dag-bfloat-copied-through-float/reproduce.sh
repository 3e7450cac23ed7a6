#!/bin/sh
# X86: x gives NaN instead of sNaN for bfloat x = sNaN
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
define bfloat @f0(bfloat %x) {
  ret bfloat %x
}
END-OF-FILE
cat >harness.ll <<'END-OF-FILE'
define void @call_bf16_bf16(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %cell0 = bitcast i8* %at0 to bfloat*
  %arg0 = load bfloat, bfloat* %cell0, align 1
  %callee = bitcast i8* %program to bfloat (bfloat)*
  %result = call bfloat %callee(bfloat %arg0)
  %cell = bitcast i8* %out to bfloat*
  store bfloat %result, bfloat* %cell, align 1
  ret void
}

; Code generators call these to round to bfloat, and GCC's library has them only from release 13.
define weak bfloat @__truncsfbf2(float %x) nounwind {
  %bits = bitcast float %x to i32
  %top = lshr i32 %bits, 16
  %odd = and i32 %top, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %nearest = lshr i32 %sum, 16
  %magnitude = and i32 %bits, 2147483647
  %is.nan = icmp ugt i32 %magnitude, 2139095040
  %quiet = or i32 %top, 64
  %word = select i1 %is.nan, i32 %quiet, i32 %nearest
  %short = trunc i32 %word to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}

; On the bits, since the caller's modes are in force. The significand is shifted to where bfloat has it.
define weak bfloat @__truncdfbf2(double %x) nounwind {
  %bits = bitcast double %x to i64
  %magnitude = and i64 %bits, 9223372036854775807
  %exponent = lshr i64 %magnitude, 52
  %fraction = and i64 %bits, 4503599627370495
  %significand = or i64 %fraction, 4503599627370496
  %rebased = sub i64 %magnitude, 4035225266123964416
  %is.normal = icmp ugt i64 %exponent, 896
  %value = select i1 %is.normal, i64 %rebased, i64 %significand
  %distance = sub i64 942, %exponent
  %is.near = icmp ult i64 %distance, 60
  %bounded = select i1 %is.near, i64 %distance, i64 60
  %shift = select i1 %is.normal, i64 45, i64 %bounded
  %kept = lshr i64 %value, %shift
  %odd = and i64 %kept, 1
  %unit = shl i64 1, %shift
  %half = lshr i64 %unit, 1
  %below.half = sub i64 %half, 1
  %bias = add i64 %below.half, %odd
  %sum = add i64 %value, %bias
  %nearest = lshr i64 %sum, %shift
  %is.finite = icmp ult i64 %nearest, 32640
  %number = select i1 %is.finite, i64 %nearest, i64 32640
  %payload = lshr i64 %fraction, 45
  %quiet = or i64 %payload, 32704
  %is.nan = icmp ugt i64 %magnitude, 9218868437227405312
  %unsigned = select i1 %is.nan, i64 %quiet, i64 %number
  %top = lshr i64 %bits, 48
  %sign = and i64 %top, 32768
  %word = or i64 %unsigned, %sign
  %short = trunc i64 %word to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}
END-OF-FILE
cat >main.c <<'END-OF-FILE'
/* Runs the compiled program on one input, and exits with 1 unless the result is permitted. */
#include <stdint.h>
#include <stdio.h>

/* The arguments and the result lie in memory end to end, little-endian. See harness.ll. */
void f0(void);
void call_bf16_bf16(void (*program)(void), const void *arguments, void *result);

static const unsigned char arguments[] = { 0xa0, 0x7f, 0 };
static _Alignas(128) unsigned char result[2];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0x7fa0, 0x7fa0, 1 },
};

static int is_wrong(int lane, uint64_t bits) {
    int is_permitted = 0;
    for (size_t at = 0; at < sizeof permitted / sizeof *permitted; at++)
        is_permitted |= permitted[at].lane == lane && permitted[at].first <= bits && bits <= permitted[at].last
            && (bits - permitted[at].first) % permitted[at].step == 0;
    printf("lane %d: 0x%04llx, %s\n", lane, (unsigned long long)bits, is_permitted ? "permitted" : "WRONG");
    return !is_permitted;
}

int main(void) {
    call_bf16_bf16(f0, arguments, result);

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 16; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}
END-OF-FILE

"$llc_path" -O0 -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic -filetype=obj 0-source.ll -o 1-llc.o || exit 125
"$llc_path" -O0 -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic 0-source.ll -o code.s || exit 125
"$llc_path" -O0 -mtriple=x86_64-unknown-linux-gnu -relocation-model=pic -filetype=obj harness.ll -o harness.o || exit 125
grep '^[[:space:]][[:space:]]*[a-z]' code.s
"${CC:-cc}" main.c harness.o 1-llc.o -lm -o main || exit 125

./main
case $? in
0) right "the code gives a permitted result" ;;
1) wrong "the code gives a forbidden result" ;;
*) cannot_tell "the code does not run here" ;;
esac
