#!/bin/sh
# AArch64: minimumnum(select(fcmp oeq(x, z), y, x), x) gives -NaN instead of -inf for x = -inf, y = -sNaN, z = -inf (with nnan)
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
define float @f0(float %x, float %y, float %z) {
  %v3 = fcmp nnan oeq float %x, %z
  %v4 = select i1 %v3, float %y, float %x
  %v5 = call float @llvm.minimumnum.f32(float %v4, float %x)
  ret float %v5
}

declare float @llvm.minimumnum.f32(float, float)
END-OF-FILE
cat >harness.ll <<'END-OF-FILE'
define void @call_f32_f32_f32_f32(i8* %program, i8* %in, i8* %out) {
  %at0 = getelementptr i8, i8* %in, i64 0
  %cell0 = bitcast i8* %at0 to float*
  %arg0 = load float, float* %cell0, align 1
  %at1 = getelementptr i8, i8* %in, i64 4
  %cell1 = bitcast i8* %at1 to float*
  %arg1 = load float, float* %cell1, align 1
  %at2 = getelementptr i8, i8* %in, i64 8
  %cell2 = bitcast i8* %at2 to float*
  %arg2 = load float, float* %cell2, align 1
  %callee = bitcast i8* %program to float (float, float, float)*
  %result = call float %callee(float %arg0, float %arg1, float %arg2)
  %cell = bitcast i8* %out to float*
  store float %result, float* %cell, align 1
  ret void
}
END-OF-FILE
cat >main.c <<'END-OF-FILE'
/* Reads the bytes of the compiled program's result, and exits with 1 unless it is permitted. */
#include <stdint.h>
#include <stdio.h>

static _Alignas(128) unsigned char result[4];

/* For each lane, the bits that the specification permits. */
static const struct { int lane; uint64_t first, last, step; } permitted[] = {
    { 0, 0xff800000, 0xff800000, 1 },
};

static int is_wrong(int lane, uint64_t bits) {
    int is_permitted = 0;
    for (size_t at = 0; at < sizeof permitted / sizeof *permitted; at++)
        is_permitted |= permitted[at].lane == lane && permitted[at].first <= bits && bits <= permitted[at].last
            && (bits - permitted[at].first) % permitted[at].step == 0;
    printf("lane %d: 0x%08llx, %s\n", lane, (unsigned long long)bits, is_permitted ? "permitted" : "WRONG");
    return !is_permitted;
}

int main(void) {
    if (fread(result, sizeof result, 1, stdin) != 1) return 125;

    int failed = 0;
    for (int lane = 0, at = 0; lane < 1; lane++) {
        uint64_t bits = 0;
        for (int bit = 0; bit < 32; bit++, at++) bits |= (uint64_t)(result[at / 8] >> at % 8 & 1) << bit;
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
declare void @"call_f32_f32_f32_f32"()
declare void @"f0"()

; Each callee's caller, then the callee.
@guest_table = internal constant [2 x i8*] [i8* bitcast (void ()* @"call_f32_f32_f32_f32" to i8*), i8* bitcast (void ()* @"f0" to i8*)]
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
AAAAAAAAAAABAAAADAAAAAQAAAAAAID/AQCA/wAAgP8=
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
