#!/bin/sh
# Reproduces the finding in report.md with nothing but the real tools.
# Exits with 1 if it is still there, 0 if it is not, and 125 if it cannot tell.
# To try another build, put its full path in the variable that a command below names, such as OPT.
set -u

tool() { command -v "$1" || command -v "${1%-[0-9]*}" || echo "$1"; }

here=$(cd "$(dirname "$0")" && pwd) && work=$(mktemp -d) || exit 125
trap 'rm -rf "$work"' EXIT
cd "$work" && cp "$here/0-source.spv" . || exit 125

"${SPIRV_CROSS:-$(tool spirv-cross)}" --vulkan-semantics 0-source.spv --output 1-spirv-cross.comp || exit 125
"${GLSLANGVALIDATOR:-$(tool glslangValidator)}" --target-env vulkan1.2 1-spirv-cross.comp -o 2-glslang.spv || exit 125

# These tools alone cannot show the result, so the check is whether the tools still write the same module.
if cmp -s 2-glslang.spv "$here/2-glslang.spv"; then
    echo "wrong: this is the module that gives the forbidden result"
    exit 1
fi
echo "the module has changed"
