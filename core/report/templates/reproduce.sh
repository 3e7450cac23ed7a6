#!/bin/sh
# Reproduces the finding in report.md with nothing but the real tools.
# Exits with 1 if it is still there, 0 if it is not, and 125 if it cannot tell.
# To try another build, put its full path in the variable that a command below names, such as OPT.
set -u

tool() { command -v "$1" || command -v "${1%-[0-9]*}" || echo "$1"; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$here/{{ start }}" . || exit 125
{% for file in files -%}
cp "$here/{{ file }}" . || exit 125
{% endfor %}
{% for command in commands -%}
{{ command }} || exit 125
{% endfor -%}
{% if let Some(build) = build -%}
# DEVICE is part of another device's name. VK_ICD_FILENAMES or OCL_ICD_VENDORS chooses a driver.
{{ build }}
{% endif -%}
{% match check -%}
{% when Check::Host { command } %}
{{ command }}
{% when Check::Run { object } -%}
"${CC:-cc}" main.c harness.o {{ object }} -lm -o main || exit 125

./main || exit 1
{% when Check::Emulate { link, run, observed } -%}
{{ link }} || exit 125

{{ run }} <request.bin >answer.bin
[ $? -eq 127 ] && exit 125
answer=$(od -An -v -tx1 answer.bin | tr -d ' \n')
echo "the result's bytes: $answer"
case $answer in
{{ observed }}) echo "wrong: that is the forbidden result" && exit 1 ;;
esac
echo "the result has changed"
{% when Check::SameText { file, function } %}
# These tools alone cannot show the result, so the check is whether the tools still write the same code.
body() { sed -n '/^define.*@{{ function }}(/,/^}/p' "$1"; }
body {{ file }}
if [ "$(body {{ file }})" = "$(body "$here/{{ file }}")" ]; then
    echo "wrong: this is the function that gives the forbidden result"
    exit 1
fi
echo "the function has changed"
{% when Check::SameInstructions { file } %}
# Without a card, the check is whether the compiler still writes the same instructions.
code() { sed -n 's/ *;.*//; /^\t[a-z]*_/p' "$1"; }
code {{ file }}
if [ "$(code {{ file }})" = "$(code "$here/{{ file }}")" ]; then
    echo "wrong: this is the code that gives the forbidden result"
    exit 1
fi
echo "the code has changed"
{% when Check::SameBytes { file } %}
# These tools alone cannot show the result, so the check is whether the tools still write the same module.
if cmp -s {{ file }} "$here/{{ file }}"; then
    echo "wrong: this is the module that gives the forbidden result"
    exit 1
fi
echo "the module has changed"
{% when Check::Fails { command, limit, words } -%}
{% if let Some(limit) = limit -%}
ulimit {{ limit }}
{% endif -%}
{{ command }} >printed.txt 2>&1
status=$?
head -n 40 printed.txt >&2

[ $status -gt 128 ] && exit 1
{% if limit.is_some() -%}
[ $status -ne 0 ] && [ $status -ne 127 ] && exit 1
{% else if let Some(words) = words -%}
[ $status -ne 0 ] && grep -qF -e {{ words }} printed.txt && exit 1
{% endif -%}
[ $status -eq 0 ] || exit 125
{% when Check::Hangs { command } -%}
timeout 10 {{ command }}
status=$?

[ $status -eq 124 ] && exit 1
[ $status -eq 0 ] || exit 125
{% endmatch %}
