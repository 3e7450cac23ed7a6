#!/bin/sh
# Reproduces the finding in report.md with nothing but the real tools.
# Exits with 1 if it is still there, 0 if it is not, and 125 if it cannot tell.
# To try another build, put its full path in the variable that a command below names, such as OPT.
set -u

tool() { command -v "$1" || command -v "${1%-[0-9]*}" || echo "$1"; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$here/0-source.ll" . || exit 125

"${OPT:-$(tool opt-22)}" '-passes=instcombine<no-verify-fixpoint>' -S 0-source.ll -o 1-opt.ll || exit 125

# These tools alone cannot show the result, so the check is whether the tools still write the same code.
body() { sed -n '/^define.*@f0(/,/^}/p' "$1"; }
body 1-opt.ll
if [ "$(body 1-opt.ll)" = "$(body "$here/1-opt.ll")" ]; then
    echo "wrong: this is the function that gives the forbidden result"
    exit 1
fi
echo "the function has changed"
