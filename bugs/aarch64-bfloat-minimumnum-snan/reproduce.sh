#!/bin/sh
# AArch64: minimumnum(x, y) gives NaN instead of +0 for bfloat x = sNaN, bfloat y = +0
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
define bfloat @f0(bfloat %x, bfloat %y) {
  %v2 = call bfloat @llvm.minimumnum.bf16(bfloat %x, bfloat %y)
  ret bfloat %v2
}

declare bfloat @llvm.minimumnum.bf16(bfloat, bfloat)
END-OF-FILE
cat >harness.ll <<'END-OF-FILE'
define void @call_bf16_bf16_bf16(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %cell0 = bitcast i8* %at0 to bfloat*
  %arg0 = load bfloat, bfloat* %cell0, align 1
  %at1 = getelementptr i8, i8* %in, i64 2
  %cell1 = bitcast i8* %at1 to bfloat*
  %arg1 = load bfloat, bfloat* %cell1, align 1
  %callee = bitcast i8* %program to bfloat (bfloat, bfloat)*
  %result = call bfloat %callee(bfloat %arg0, bfloat %arg1)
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
/* Reads the bytes of the compiled program's result, and exits with 1 unless it is permitted. */
#include <stdint.h>
#include <stdio.h>

static _Alignas(128) unsigned char result[2];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0x0, 0x0, 1 },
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
    if (fread(result, sizeof result, 1, stdin) != 1) return 125;

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 16; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
        failed |= is_wrong(lane, bits);
    }
    return failed;
}
END-OF-FILE
cat >guest.ll <<'END-OF-FILE'
module asm ".text"
module asm ".p2align 2"
module asm ".globl _start; .type _start, %function"
module asm ".globl guest_transfer; .type guest_transfer, %function"
module asm ".globl guest_control; .type guest_control, %function"
module asm ""
module asm "_start: adrp x0, guest_thread; add x0, x0, :lo12:guest_thread; msr tpidr_el0, x0"
module asm "bl guest_serve; mov x0, #0; mov x8, #93; svc #0"
module asm "guest_transfer: add w8, w0, #63; svc #0; ret"
module asm "guest_control: mov w0, w0; msr fpcr, x0; ret"
declare void @"call_bf16_bf16_bf16"()
declare void @"f0"()

; Each callee's caller, then the callee.
@guest_table = internal constant [2 x i8*] [i8* bitcast (void ()* @"call_bf16_bf16_bf16" to i8*), i8* bitcast (void ()* @"f0" to i8*)]
@guest_header = internal global [5 x i32] zeroinitializer
@guest_in = internal global [16777216 x i8] zeroinitializer, align 128
@guest_out = internal global [16777216 x i8] zeroinitializer, align 128

; What the C library's mathematics expects of the rest of it.
@guest_thread = global [4096 x i8] zeroinitializer, align 64
@errno = weak thread_local(localexec) global i32 0
@__stack_chk_guard = global i64 0
@_dl_hwcap = global i64 -1
define void @__stack_chk_fail() nounwind {
  unreachable
}
define void @raise() nounwind {
  store volatile i8 0, i8* null
  ret void
}

; The C library chooses its own when it starts, which here it never does.
define i8* @memcpy(i8* %to, i8* %from, i8* %size) nounwind {
  call void @guest_fill(i8* %to, i8* %from, i32 1, i8* %size)
  ret i8* %to
}
define i8* @memset(i8* %to, i8 %byte, i8* %size) nounwind {
  %from = alloca i8
  store i8 %byte, i8* %from
  call void @guest_fill(i8* %to, i8* %from, i32 0, i8* %size)
  ret i8* %to
}
define internal void @guest_fill(i8* %to, i8* %from, i32 %step, i8* %size) nounwind {
entry:
  %count = ptrtoint i8* %size to i32
  br label %test
test:
  %index = phi i32 [ 0, %entry ], [ %next, %copy ]
  %more = icmp ult i32 %index, %count
  br i1 %more, label %copy, label %end
copy:
  %offset = mul i32 %index, %step
  %source = getelementptr i8, i8* %from, i32 %offset
  %target = getelementptr i8, i8* %to, i32 %index
  %byte = load i8, i8* %source
  store i8 %byte, i8* %target
  %next = add i32 %index, 1
  br label %test
end:
  ret void
}

; Reads from descriptor 0 or writes to descriptor 1.
declare i32 @guest_transfer(i32 signext, i8*, i8*)
declare void @guest_control(i32 signext)

define internal i1 @guest_move(i32 %descriptor, i8* %buffer, i32 %size) nounwind {
entry:
  br label %test
test:
  %done = phi i32 [ 0, %entry ], [ %sum, %move ]
  %more = icmp ult i32 %done, %size
  br i1 %more, label %move, label %end
move:
  %at = getelementptr i8, i8* %buffer, i32 %done
  %left = sub i32 %size, %done
  %word = inttoptr i32 %left to i8*
  %moved = call i32 @guest_transfer(i32 signext %descriptor, i8* %at, i8* %word)
  %sum = add i32 %done, %moved
  %open = icmp sgt i32 %moved, 0
  br i1 %open, label %test, label %end
end:
  %whole = phi i1 [ true, %test ], [ false, %move ]
  ret i1 %whole
}

define internal i32 @guest_field(i32 %index) nounwind {
  %at = getelementptr [5 x i32], [5 x i32]* @guest_header, i32 0, i32 %index
  %field = load i32, i32* %at
  ret i32 %field
}

define internal i8* @guest_entry(i32 %callee, i32 %which) nounwind {
  %pair = shl i32 %callee, 1
  %index = add i32 %pair, %which
  %at = getelementptr [2 x i8*], [2 x i8*]* @guest_table, i32 0, i32 %index
  %entry = load i8*, i8** %at
  ret i8* %entry
}

define void @guest_serve() nounwind {
entry:
  %header = bitcast [5 x i32]* @guest_header to i8*
  %in = bitcast [16777216 x i8]* @guest_in to i8*
  %out = bitcast [16777216 x i8]* @guest_out to i8*
  br label %wait
wait:
  %asked = call i1 @guest_move(i32 0, i8* %header, i32 20)
  br i1 %asked, label %request, label %end
request:
  %callee = call i32 @guest_field(i32 0)
  %control = call i32 @guest_field(i32 1)
  %rows = call i32 @guest_field(i32 2)
  %in.stride = call i32 @guest_field(i32 3)
  %out.stride = call i32 @guest_field(i32 4)
  %caller.address = call i8* @guest_entry(i32 %callee, i32 0)
  %caller = bitcast i8* %caller.address to void (i8*, i8*, i8*)*
  %program = call i8* @guest_entry(i32 %callee, i32 1)
  %in.size = mul i32 %rows, %in.stride
  call i1 @guest_move(i32 0, i8* %in, i32 %in.size)
  br label %row
row:
  %index = phi i32 [ 0, %request ], [ %next, %row ]
  %in.offset = mul i32 %index, %in.stride
  %out.offset = mul i32 %index, %out.stride
  %arguments = getelementptr i8, i8* %in, i32 %in.offset
  %result = getelementptr i8, i8* %out, i32 %out.offset
  call void @guest_control(i32 signext %control)
  call void %caller(i8* %program, i8* %arguments, i8* %result)
  %next = add i32 %index, 1
  %more = icmp ult i32 %next, %rows
  br i1 %more, label %row, label %answer
answer:
  %out.size = mul i32 %rows, %out.stride
  call i1 @guest_move(i32 1, i8* %out, i32 %out.size)
  br label %wait
end:
  ret void
}
END-OF-FILE
base64 -d >request.bin <<'END-OF-FILE'
AAAAAAAAAAABAAAABAAAAAIAAACgfwAA
END-OF-FILE

"$llc_path" -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj 0-source.ll -o 1-llc.o || exit 125
"$llc_path" -mtriple=aarch64-linux-gnu -relocation-model=pic 0-source.ll -o code.s || exit 125
"$llc_path" -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj harness.ll -o harness.o || exit 125
"$llc_path" -mtriple=aarch64-linux-gnu -relocation-model=pic -filetype=obj guest.ll -o guest.o || exit 125
grep '^[[:space:]][[:space:]]*[a-z]' code.s
set --
for archive in /usr/aarch64-linux-gnu/lib/libm.a /usr/lib/gcc-cross/aarch64-linux-gnu/*/libgcc.a /usr/aarch64-linux-gnu/lib/libc.a; do
    [ -f "$archive" ] && set -- "$@" "$archive"
done
"${LD_LLD:-$(command -v ld.lld-22 || echo ld.lld)}" guest.o harness.o 1-llc.o "$@" -o guest || exit 125
"${CC:-cc}" main.c -o main || exit 125

qemu-aarch64 ./guest <request.bin >answer.bin && ./main <answer.bin
case $? in
0) right "the code gives a permitted result" ;;
1) wrong "the code gives a forbidden result" ;;
*) cannot_tell "the code does not run here" ;;
esac
