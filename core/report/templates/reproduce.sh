#!/bin/sh
# {{ script.title }}
# Exits with 1 if the fault is there, with 0 if the result is shown to be right, and otherwise with 125.
set -u

right() { echo "right: $*" && exit 0; }
wrong() { echo "wrong: $*" && exit 1; }
cannot_tell() { echo "cannot tell: $*" >&2 && exit 125; }
{% if !script.searches.is_empty() %}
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
{% for search in script.searches -%}
{{ search }} || exit 125
{% endfor -%}
{% endif -%}
{% if let Some([old, new]) = script.respellings %}
# respell TOOL FILE: LLVM 23 spells a denormal mode in a new way, and silently ignores the old one.
respell() {
    if {{ SYNTAX_PROBE }} | "$1" -o /dev/null 2>/dev/null; then
        sed -i '{{ new }}' "$2"
        ! grep -q denormal-fp-math "$2" || cannot_tell "$2 has a mode that this release would ignore"
    else
        sed -i '{{ old }}' "$2"
    fi
}
{% endif %}
here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) && cd "$work" || exit 125
trap 'cd "$here" && rm -rf "$work"' EXIT
{% for copy in copies -%}
{{ copy }}
{% endfor %}
{% for command in script.commands -%}
{{ command }} || exit 125
{% endfor -%}
{% match script.check -%}
{% when Check::Run { object, guest, listing, dies } -%}
grep '^[[:space:]][[:space:]]*[a-z]' {{ listing }}
{% if let Some(processor) = guest -%}
set --
for archive in {{ processor.archives().join(" ") }}; do
    [ -f "$archive" ] && set -- "$@" "$archive"
done
"${LD_LLD:-$(command -v ld.lld-22 || echo ld.lld)}" guest.o harness.o {{ object }} "$@" -o guest || exit 125
"${CC:-cc}" main.c -o main || exit 125

qemu-{{ processor.name() }} {% for flag in processor.emulator_flags() %}{{ flag }} {% endfor %}./guest <request.bin >answer.bin {% if dies %}2>qemu.log {% endif %}&& ./main <answer.bin
{% else -%}
"${CC:-cc}" main.c harness.o {{ object }} -lm -o main || exit 125

./main
{% endif -%}
case $? in
0) right "the code gives a permitted result" ;;
1) wrong "the code gives a forbidden result" ;;
{% if dies -%}
13[3-9])
{%- if guest.is_some() %} grep '\.c:' qemu.log && cannot_tell "QEMU itself fails";{% endif %} wrong "the code dies" ;;
{% endif -%}
*) cannot_tell "the code does not run here" ;;
esac
{% when Check::Device { command } %}
{{ command }}
case $? in
0) right "the device gives a permitted result" ;;
1) wrong "the device gives a forbidden result" ;;
*) cannot_tell "the device does not run it" ;;
esac
{% when Check::Output(output) -%}
{% include "examine.sh" %}
{% when Check::Fails { command, limit, words } -%}
{% if let Some(limit) = limit -%}
ulimit {{ limit }}
{% endif -%}
{{ command }} >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -eq 0 ] && right "it finishes"
[ $status -gt 128 ] && wrong "it dies"
{% if limit.is_some() -%}
[ $status -ne 127 ] && wrong "it fails within the limit"
{% else if let Some(words) = words -%}
grep -qF -e {{ words }} printed.txt && wrong "it fails with the same message"
{% endif -%}
cannot_tell "it fails in another way"
{% when Check::Hangs { command } -%}
timeout 10 {{ command }}
case $? in
0) right "it finishes" ;;
124) wrong "it does not finish in ten seconds" ;;
*) cannot_tell "it fails in another way" ;;
esac
{% endmatch %}
