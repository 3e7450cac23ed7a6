#!/bin/sh
# spirv-opt: crash on (x * -1.0) / (x * -1.0) with <2 x float>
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
spirv_opt_path=$(tool SPIRV_OPT 2026.4 spirv-opt) || exit 125

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
base64 -d >0-source.spv <<'END-OF-FILE'
AwIjBwAEAQAAAAAAMwAAAAAAAAARAAIAAQAAAAsABgABAAAAR0xTTC5zdGQuNDUwAAAAAA4AAwAAAAAAAQAAAA8ABwAFAAAAFAAAAG1haW4AAAAAEQAAAB4A
AAAQAAYAFAAAABEAAAAQAAAAAQAAAAEAAAAFAAMABQAAAGYwAABHAAQAEQAAAAsAAAAcAAAASAAFABwAAAAAAAAAIwAAAAAAAABIAAUAGgAAAAAAAAAjAAAA
AAAAAEgABQAaAAAAAQAAACMAAAAEAAAARwAEABsAAAAGAAAACAAAAEcAAwAcAAAAAgAAAEcABAAeAAAAIgAAAAAAAABHAAQAHgAAACEAAAADAAAAFgADAAIA
AAAgAAAAFwAEAAMAAAACAAAAAgAAACEABAAEAAAAAwAAAAMAAAArAAQAAgAAAAcAAAAAAIC/LAAFAAMAAAAIAAAABwAAAAcAAAAVAAQADgAAACAAAAAAAAAA
FwAEAA8AAAAOAAAAAwAAACAABAAQAAAAAQAAAA8AAAA7AAQAEAAAABEAAAABAAAAEwACABIAAAAhAAMAEwAAABIAAAArAAQADgAAABgAAAAFAAAAHgAEABoA
AAACAAAADgAAAB0AAwAbAAAAGgAAAB4AAwAcAAAAGwAAACAABAAdAAAADAAAABwAAAA7AAQAHQAAAB4AAAAMAAAAKwAEAA4AAAAfAAAAAQAAACAABAAhAAAA
DAAAAAIAAAArAAQADgAAACIAAAAAAAAAKwAEAA4AAAAlAAAAAgAAACsABAAOAAAALQAAAAMAAAArAAQADgAAADAAAAAEAAAANgAFAAMAAAAFAAAAAgAAAAQA
AAA3AAMAAwAAAAYAAAD4AAIADAAAAIUABQADAAAACQAAAAYAAAAIAAAAhQAFAAMAAAAKAAAABgAAAAgAAACIAAUAAwAAAAsAAAAJAAAACgAAAP4AAgALAAAA
OAABADYABQASAAAAFAAAAAAAAAATAAAA+AACABUAAAA9AAQADwAAABYAAAARAAAAUQAFAA4AAAAXAAAAFgAAAAAAAACEAAUADgAAABkAAAAXAAAAGAAAAIAA
BQAOAAAAIAAAABkAAAAfAAAAQQAHACEAAAAjAAAAHgAAACIAAAAgAAAAIgAAAD0ABAACAAAAJAAAACMAAACAAAUADgAAACYAAAAZAAAAJQAAAEEABwAhAAAA
JwAAAB4AAAAiAAAAJgAAACIAAAA9AAQAAgAAACgAAAAnAAAAUAAFAAMAAAApAAAAJAAAACgAAAA5AAUAAwAAACoAAAAFAAAAKQAAAFEABQACAAAAKwAAACoA
AAAAAAAAUQAFAAIAAAAsAAAAKgAAAAEAAACAAAUADgAAAC4AAAAZAAAALQAAAEEABwAhAAAALwAAAB4AAAAiAAAALgAAACIAAAA+AAMALwAAACsAAACAAAUA
DgAAADEAAAAZAAAAMAAAAEEABwAhAAAAMgAAAB4AAAAiAAAAMQAAACIAAAA+AAMAMgAAACwAAAD9AAEAOAABAA==
END-OF-FILE

"$spirv_opt_path" --simplify-instructions 0-source.spv -o 1-spirv-opt.spv >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
grep -qF -e '(SIGSEGV)' printed.txt && wrong "it fails with the same message"
cannot_tell "it fails in another way"
