#!/bin/sh
# SPIR-V back end: fabs(select(is.fpclass(x + x, 0x2), z, y)) gives 4.701977e-38 instead of +0 for x = -NaN, y = 4.701977e-38, z = -0 (with reassoc)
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
target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, float %y, float %z) {
  %v3 = fadd reassoc float %x, %x
  %v4 = call i1 @llvm.is.fpclass.f32(float %v3, i32 2)
  %v5 = select i1 %v4, float %z, float %y
  %v6 = call reassoc float @llvm.fabs.f32(float %v5)
  store float %v6, float addrspace(1)* %out
  ret void
}

declare float @llvm.fabs.f32(float)
declare i1 @llvm.is.fpclass.f32(float, i32)

!spirv.ExecutionMode = !{!0, !1}
!0 = !{void (float addrspace(1)*, float, float, float)* @f0, i32 31}
!1 = !{void (float addrspace(1)*, float, float, float)* @f0, i32 4459, i32 32}
END-OF-FILE
base64 -d >recorded-1-llc.spv <<'END-OF-FILE'
AwIjBwAEAQAXACsAMQAAAAAAAAARAAIABgAAABEAAgAEAAAAEQACAHARAAAKAAcAU1BWX0tIUl9mbG9hdF9jb250cm9scwAACwAFAAEAAABPcGVuQ0wuc3Rk
AAAOAAMAAgAAAAIAAAAPAAQABgAAAA8AAABmMAAAEAADAA8AAAAfAAAAEAAEAA8AAABrEQAAIAAAAAMAAwAEAAAAoIYBAAUAAwALAAAAb3V0AAUAAwAMAAAA
eAAAAAUAAwANAAAAeQAAAAUAAwAOAAAAegAAAAUAAwAPAAAAZjAAAEcABAAQAAAAKAAAABAAAABHAAQAFgAAACgAAAAQAAAAFgADAAIAAAAgAAAAIAAEAAMA
AAAFAAAAAgAAABMAAgAEAAAAIQAHAAUAAAAEAAAAAwAAAAIAAAACAAAAAgAAABQAAgAGAAAAFQAEAAcAAAAgAAAAAAAAACsABAAHAAAACAAAAAAAwH8qAAMA
BgAAAAkAAAArAAQABwAAAAoAAAD///9/NgAFAAQAAAAPAAAAAAAAAAUAAAA3AAMAAwAAAAsAAAA3AAMAAgAAAAwAAAA3AAMAAgAAAA0AAAA3AAMAAgAAAA4A
AAD4AAIAFwAAAIEABQACAAAAEAAAAAwAAAAMAAAAfAAEAAcAAAARAAAAEAAAAMcABQAHAAAAEgAAABEAAAAKAAAArgAFAAYAAAATAAAAEgAAAAgAAACmAAUA
BgAAABQAAAAJAAAAEwAAAKkABgACAAAAFQAAABQAAAAOAAAADQAAAAwABgACAAAAFgAAAAEAAAAXAAAAFQAAAD4ABQALAAAAFgAAAAIAAAAEAAAA/QABADgA
AQA=
END-OF-FILE

"$llc_path" -mtriple=spirv64-unknown-unknown --spirv-ext=+SPV_KHR_float_controls -filetype=obj 0-source.ll -o 1-llc.spv || exit 125

code() { "${SPIRV_DIS:-spirv-dis}" --no-header "$1" | grep -vE 'OpName|OpSource'; }
code 1-llc.spv | tee code.txt

cmp -s -i 20 1-llc.spv recorded-1-llc.spv && wrong "this is the module that gives the forbidden result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
