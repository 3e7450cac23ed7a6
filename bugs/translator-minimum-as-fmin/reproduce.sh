#!/bin/sh
# llvm-spirv: minimum(y, x) gives +inf instead of NaN for x = +inf, y = NaN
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
llvm_as_path=$(tool LLVM_AS 'version 19.' llvm-as-19 llvm-as) || exit 125
llvm_spirv_path=$(tool LLVM_SPIRV 'version 19.' llvm-spirv-19 llvm-spirv) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
cat >0-source.ll <<'END-OF-FILE'
target triple = "spir64-unknown-unknown"

define spir_kernel void @f0(float addrspace(1)* %out, float %x, float %y) {
  %v2 = call float @llvm.minimum.f32(float %y, float %x)
  store float %v2, float addrspace(1)* %out
  ret void
}

declare float @llvm.minimum.f32(float, float)

!spirv.ExecutionMode = !{!0}
!0 = !{void (float addrspace(1)*, float, float)* @f0, i32 4459, i32 32}
END-OF-FILE
base64 -d >recorded-1-llvm-spirv.spv <<'END-OF-FILE'
AwIjBwAEAQAOAAYAEgAAAAAAAAARAAIABAAAABEAAgAFAAAAEQACAAYAAAARAAIAcBEAAAsABQABAAAAT3BlbkNMLnN0ZAAADgADAAIAAAACAAAADwAEAAYA
AAAMAAAAZjAAABAABAAMAAAAaxEAACAAAAADAAMAAAAAAAAAAAAFAAMABgAAAGYwAAAFAAMABwAAAG91dAAFAAMACAAAAHgAAAAFAAMACQAAAHkAAAAFAAMA
CwAAAHYyAAAFAAMADQAAAG91dAAFAAMADgAAAHgAAAAFAAMADwAAAHkAAABHAAUABgAAACkAAABmMAAAAAAAABMAAgACAAAAFgADAAMAAAAgAAAAIAAEAAQA
AAAFAAAAAwAAACEABgAFAAAAAgAAAAQAAAADAAAAAwAAADYABQACAAAABgAAAAAAAAAFAAAANwADAAQAAAAHAAAANwADAAMAAAAIAAAANwADAAMAAAAJAAAA
+AACAAoAAAAMAAcAAwAAAAsAAAABAAAAHAAAAAkAAAAIAAAAPgAFAAcAAAALAAAAAgAAAAQAAAD9AAEAOAABADYABQACAAAADAAAAAAAAAAFAAAANwADAAQA
AAANAAAANwADAAMAAAAOAAAANwADAAMAAAAPAAAA+AACABAAAAA5AAcAAgAAABEAAAAGAAAADQAAAA4AAAAPAAAA/QABADgAAQA=
END-OF-FILE

"$llvm_as_path" 0-source.ll -o module.bc || exit 125
"$llvm_spirv_path" --spirv-ext=+SPV_KHR_float_controls module.bc -o 1-llvm-spirv.spv || exit 125

code() { "${SPIRV_DIS:-spirv-dis}" --no-header "$1" | grep -vE 'OpName|OpSource'; }
code 1-llvm-spirv.spv | tee code.txt

cmp -s -i 20 1-llvm-spirv.spv recorded-1-llvm-spirv.spv && wrong "this is the module that gives the forbidden result"
cannot_tell "the output has changed, and these tools cannot show whether it is right; canonball retest can"
